#include "gpu/network/viewing.cuh"
#include "gpu/runtime/launch.cuh"

namespace myofield::network::cuda {
namespace {

constexpr unsigned viewingThreads = 256;

/// A thread takes four pixels of a row, and calls `work(their place, where a view shows them)`.
template <class Work>
__global__ void viewingKernel(Views views, Extent extent, Work work) {
    const std::size_t quad = static_cast<std::size_t>(blockIdx.x) * viewingThreads + threadIdx.x;
    if (4 * quad >= extent.size()) return;
    const auto row = static_cast<int>(quad / (extent.columns / 4));
    const int frame = row / extent.rows;
    work(quad, [&](int view) {
        return views.rowStart(extent, row % extent.rows, frame % extent.slices,
                              frame / extent.slices, view) /
                   4 +
               quad % (extent.columns / 4);
    });
}

struct Show {
    Views views;
    const float4* images;
    float4* shown;

    template <class PlaceIn>
    __device__ void operator()(std::size_t quad, PlaceIn placeIn) const {
        for (int view = 0; view < views.count(); ++view) shown[placeIn(view)] = images[quad];
    }
};

struct Mean {
    Views views;
    const uint4* seen;
    uint4* mean;

    template <class PlaceIn>
    __device__ void operator()(std::size_t quad, PlaceIn placeIn) const {
        int sums[4][classes] = {};
        for (int view = 0; view < views.count(); ++view) {
            const uint4 four = seen[placeIn(view)];
            const unsigned words[] = {four.x, four.y, four.z, four.w};
#pragma unroll
            for (int i = 0; i < 4 * classes; ++i)
                sums[i / classes][i % classes] += words[i / classes] >> i % classes * 8 & 255U;
        }
        unsigned words[4] = {};
#pragma unroll
        for (int i = 0; i < 4 * classes; ++i)
            words[i / classes] |= unsigned{views.mean(sums[i / classes][i % classes])}
                                  << i % classes * 8;
        mean[quad] = {words[0], words[1], words[2], words[3]};
    }
};

template <class Work>
void launchViewing(Extent extent, Work work, cudaStream_t stream) {
    viewingKernel<<<gpu::blocksFor(extent.size() / 4, viewingThreads), viewingThreads, 0, stream>>>(
        work.views, extent, work);
    gpu::checkLaunch("turning the network's images");
}

}  // namespace

void showIn(Views views, Extent extent, const float* images, float* shown, cudaStream_t stream) {
    launchViewing(
        extent,
        Show{views, reinterpret_cast<const float4*>(images), reinterpret_cast<float4*>(shown)},
        stream);
}

void takeMean(Views views, Extent extent, const Shares* seen, Shares* mean, cudaStream_t stream) {
    launchViewing(extent,
                  Mean{views, reinterpret_cast<const uint4*>(seen), reinterpret_cast<uint4*>(mean)},
                  stream);
}

}  // namespace myofield::network::cuda
