#include "gpu/filters/access.cuh"
#include "gpu/filters/gpu_kernels.cuh"

namespace myofield::filters {
namespace {

constexpr int tableThreads = 1024;
constexpr int byteBins = 256;
constexpr unsigned allLanes = 0xFFFFFFFFU;

/// Makes the equalising table from a histogram. All of a block's threads call it.
template <class T>
__device__ void makeTable(const unsigned* counts, Binning binning, unsigned total, T* table) {
    __shared__ unsigned warpTotals[tableThreads / 32];
    const int perThread = piecesOf(binning.bins, tableThreads);
    const int first = min(static_cast<int>(threadIdx.x) * perThread, binning.bins);
    const int end = min(first + perThread, binning.bins);
    unsigned own = 0;
    int firstInUse = binning.bins;
    for (int bin = end - 1; bin >= first; --bin) {
        own += counts[bin];
        if (counts[bin] > 0) firstInUse = bin;
    }
    unsigned upTo = warpPrefixSum(own);
    if (threadIdx.x % 32 == 31) warpTotals[threadIdx.x / 32] = upTo;
    const unsigned darkest = counts[-gpu::blockReduce(-firstInUse, gpu::Max())];  // also a barrier
    if (first == end) return;
    upTo -= own;
    for (unsigned warp = 0; warp < threadIdx.x / 32; ++warp) upTo += warpTotals[warp];
    for (int bin = first; bin < end; ++bin) {
        upTo += counts[bin];
        table[bin] = equalisedLevel<T>(binning, bin, upTo, darkest, total);
    }
}

/// Each lane counts in its own bank of shared memory, so no image makes a warp's atomics collide.
__global__ void __launch_bounds__(tableThreads) countBytesKernel(Planes in, unsigned* counts) {
    __shared__ unsigned banks[byteBins][32];
    for (unsigned i = threadIdx.x; i < byteBins * 32; i += tableThreads) banks[i / 32][i % 32] = 0;
    __syncthreads();
    const unsigned lane = threadIdx.x % 32;
    forEachPack(in.samples<const std::uint8_t>(), in.size(),
                [&](const auto& pack, std::size_t, int count) {
#pragma unroll
                    for (int i = 0; i < 16; ++i) {
                        if (i < count) atomicAdd(&banks[pack.at[i]][lane], 1U);
                    }
                });
    __syncthreads();
    if (threadIdx.x >= byteBins) return;
    unsigned sum = 0;
#pragma unroll
    for (unsigned i = 0; i < 32; ++i) sum += banks[threadIdx.x][(lane + i) % 32];
    if (sum > 0) atomicAdd(&counts[threadIdx.x], sum);
}

template <class T, class Map>
__device__ __forceinline__ void mapSamples(Planes in, Planes out, Map map) {
    forEachPack(in.samples<const T>(), in.size(), [&](auto pack, std::size_t first, int) {
#pragma unroll
        for (T& sample : pack.at) sample = map(sample);
        storePack(pack, out.samples<T>(), first, out.size());
    });
}

/// Every block makes the small table for itself, which is quicker than another launch.
__global__ void __launch_bounds__(tableThreads)
    equaliseBytesKernel(Planes in, Planes out, const unsigned* counts, Binning binning) {
    __shared__ std::uint8_t table[byteBins];
    makeTable(counts, binning, static_cast<unsigned>(in.size()), table);
    __syncthreads();
    mapSamples<std::uint8_t>(in, out, [&](std::uint8_t sample) { return table[sample]; });
}

/// Lanes that share a bin add once, as those on a flat background do.
template <class T>
__global__ void countFineKernel(Planes in, unsigned* counts, Binning binning) {
    const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    const int bin = i < in.size() ? binning.bin(in.samples<T>()[i]) : -1;
    const unsigned alike = __match_any_sync(allLanes, bin);
    if (bin >= 0 && __ffs(alike) - 1 == threadIdx.x % 32) atomicAdd(&counts[bin], __popc(alike));
}

template <class T>
__global__ void __launch_bounds__(tableThreads)
    fineTableKernel(const unsigned* counts, Binning binning, unsigned total, T* table) {
    makeTable(counts, binning, total, table);
}

template <class T>
__global__ void __launch_bounds__(tableThreads)
    equaliseFineKernel(Planes in, Planes out, const T* __restrict__ table, Binning binning) {
    mapSamples<T>(in, out, [&](T sample) { return table[binning.bin(sample)]; });
}

template <class T>
void equaliseFine(Planes in, Planes out, unsigned* counts, const Binning& binning) {
    const gpu::DeviceBuffer<T> table(binning.bins);
    countFineKernel<T><<<gpu::blocksFor(in.size(), 256), 256>>>(in, counts, binning);
    fineTableKernel<<<1, tableThreads>>>(counts, binning, static_cast<unsigned>(in.size()),
                                         table.data());
    equaliseFineKernel<<<streamingBlocks(in, tableThreads), tableThreads>>>(in, out, table.data(),
                                                                            binning);
}

}  // namespace

void GpuKernels::equalise(Planes in, Planes out, const Binning& binning) {
    gpu::DeviceBuffer<unsigned> counts(binning.bins);
    counts.zero();
    if (in.type == SampleType::UInt8) {
        const unsigned blocks = streamingBlocks(in, tableThreads);
        countBytesKernel<<<blocks, tableThreads>>>(in, counts.data());
        equaliseBytesKernel<<<blocks, tableThreads>>>(in, out, counts.data(), binning);
    } else if (in.type == SampleType::UInt16) {
        equaliseFine<std::uint16_t>(in, out, counts.data(), binning);
    } else {
        equaliseFine<float>(in, out, counts.data(), binning);
    }
    gpu::checkLaunch("equalising");
}

}  // namespace myofield::filters
