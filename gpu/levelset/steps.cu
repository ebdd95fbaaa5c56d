#include "gpu/levelset/steps.cuh"

#include <cooperative_groups.h>

#include "gpu/runtime/launch.cuh"
#include "gpu/runtime/reduce.cuh"

namespace myofield::levelset {
namespace {

constexpr int blockThreads = 1024;
constexpr int blockOctets = blockThreads / octetSize;
constexpr unsigned wholeWarp = 0xFFFFFFFFU;

/// What a block adds to the next list. It is gathered here, so that the list's length takes one
/// atomic addition for each block rather than for each octet.
struct BlockQueue {
    static constexpr int mostWokenByOne = 23;  // a narrow band's: 13 rows, 5 of them 3 octets wide
    static constexpr int capacity = 2 * blockOctets * mostWokenByOne;

    unsigned octets[capacity];
    // Kept apart, or the compiler reads them in one load while a thread writes one of them.
    alignas(16) unsigned length;
    alignas(16) unsigned firstInList;
    alignas(16) int updated;
    int changed;
    int gained;
};

/// Call it with the whole block, after a barrier.
__device__ void flush(BlockQueue& queue, const DeviceList& list, Tally& tally) {
    const unsigned length = queue.length;
    if (threadIdx.x == 0 && length > 0) queue.firstInList = atomicAdd(&tally.listed, length);
    __syncthreads();
    for (unsigned i = threadIdx.x; i < length; i += blockThreads) {
        list.octets[queue.firstInList + i] = queue.octets[i];
    }
    if (threadIdx.x == 0) queue.length = 0;
    __syncthreads();
}

/// phi around a voxel; the border voxels extend outwards.
struct AroundVoxel {
    __device__ AroundVoxel(const Phi* phi, const Extent& extent, Voxel v)
        : centre(phi + extent.index(v.x, v.y, v.z)),
          before{v.x > 0 ? -1 : 0, v.y > 0 ? -extent.columns : 0,
                 v.z > 0 ? -extent.columns * extent.rows : 0},
          after{v.x + 1 < extent.columns ? 1 : 0, v.y + 1 < extent.rows ? extent.columns : 0,
                v.z + 1 < extent.slices ? extent.columns * extent.rows : 0} {}

    __host__ __device__ float operator()(int dx, int dy, int dz) const {
        const auto pick = [](int d, int low, int high) { return d < 0 ? low : (d > 0 ? high : 0); };
        return centre[pick(dx, before.x, after.x) + pick(dy, before.y, after.y) +
                      pick(dz, before.z, after.z)];
    }

    const Phi* centre;
    Voxel before;
    Voxel after;
};

/// Returns the voxel's effects.
__device__ int stepVoxel(const StepJob& job, Voxel v, bool active, StepCount& count) {
    const AroundVoxel at(job.phi, job.extent, v);
    const std::ptrdiff_t index = at.centre - job.phi;
    const int before = *at.centre;
    Stepped stepped{before, 0};
    if (active) {
        const float drive = job.drive[index];
        stepped = job.rule.published ? job.rule.stepAllLevels(at, drive)
                                     : job.rule.stepContour(at, drive);
        ++count.updated;
        count.changed += stepped.phi != before;
        count.gained += (stepped.phi > phiInside / 2) - (before > phiInside / 2);
    }
    job.nextPhi[index] = static_cast<Phi>(stepped.phi);
    return stepped.effects;
}

/// Call it with the whole warp; each of an octet's eight threads gets the octet's effects.
__device__ OctetEffects effectsOfOctet(int own) {
    const unsigned firstLane = threadIdx.x % 32 / octetSize * octetSize;
    OctetEffects effects = 0;
#pragma unroll
    for (int effect = 0; effect < effectCount; ++effect) {
        const unsigned voxels = __ballot_sync(wholeWarp, own >> effect & 1) >> firstLane & 0xFFU;
        effects |= OctetEffects{voxels} << (octetSize * effect);
    }
    return effects;
}

/// An octet's threads share the rows around it. Only the first to set a bit of an octet sees its
/// byte at zero and lists it, so the list has no duplicates and no gaps.
template <Variant Kind>
__device__ void wakeAround(const StepJob& job, Voxel place, OctetEffects effects,
                           BlockQueue& queue) {
    constexpr int reach = wakeReach(Kind);
    constexpr int side = 2 * reach + 1;
    const Extent& extent = job.extent;
    // The last of the square's rows is a corner, which is out of reach.
    for (int row = threadIdx.x % octetSize; row < side * side - 1; row += octetSize) {
        const int dy = row % side - reach;
        const int dz = row / side - reach;
        const int y = place.y + dy;
        const int z = place.z + dz;
        if (y < 0 || z < 0 || y >= extent.rows || z >= extent.slices) continue;
        const unsigned first = static_cast<unsigned>(z * extent.rows + y) * octetsPerRow(extent);
        const auto wake = [&](int x, unsigned bits) {
            const unsigned octet = first + x / octetSize;
            const unsigned shift = octet % 4 * octetSize;
            const unsigned word = atomicOr(&job.nextList.bits[octet / 4], bits << shift);
            if ((word >> shift & 0xFFU) == 0) queue.octets[atomicAdd(&queue.length, 1U)] = octet;
        };
        forEachWokenOctet(extent, place.x, wokenVoxels(Kind, effects, dy, dz), wake);
    }
}

/// Call it with the whole warp. Eight threads step the list's entry `entry`, a voxel each.
template <Variant Kind>
__device__ void stepOctet(const StepJob& job, unsigned entry, BlockQueue& queue, StepCount& count) {
    constexpr bool dense = Kind == Variant::Dense;
    const int lane = threadIdx.x % octetSize;
    const bool exists = entry < job.listed;
    unsigned octet = entry;
    Voxel place;
    int own = 0;
    if (exists) {
        if (!dense) octet = job.list.octets[entry];
        place = placeOf(job.extent, octet);
        const bool active = dense || (job.list.bitsOf(octet) >> lane & 1) != 0;
        if (place.x + lane < job.extent.columns) {
            own = stepVoxel(job, {place.x + lane, place.y, place.z}, active, count);
        }
    }
    if constexpr (!dense) {
        const OctetEffects effects = effectsOfOctet(own);
        __syncwarp();
        if (exists && lane == 0) job.list.bitsOf(octet) = 0;
        if (effects != 0) wakeAround<Kind>(job, place, effects, queue);
    }
}

__device__ void addUp(StepCount count, BlockQueue& queue) {
    count = {gpu::warpReduce(count.updated), gpu::warpReduce(count.changed),
             gpu::warpReduce(count.gained)};
    if (threadIdx.x % 32 != 0 || count.updated == 0) return;
    atomicAdd(&queue.updated, count.updated);
    atomicAdd(&queue.changed, count.changed);
    atomicAdd(&queue.gained, count.gained);
}

template <class T>
__device__ void swapValues(T& a, T& b) {
    const T kept = a;
    a = b;
    b = kept;
}

template <Variant Kind>
__global__ void __launch_bounds__(blockThreads, 1) stepsKernel(StepJob job) {
    __shared__ BlockQueue queue;
    // A sparse octet wakes five in line and two beside it.
    constexpr int roundsToFill = BlockQueue::capacity / blockOctets /
                                 (Kind == Variant::Sparse ? 7 : BlockQueue::mostWokenByOne);
    for (int step = 0; step < job.steps; ++step) {
        if (threadIdx.x == 0) queue.length = queue.updated = queue.changed = queue.gained = 0;
        __syncthreads();
        Tally& tally = job.tallies[step];
        StepCount count;
        int rounds = 0;
        for (unsigned first = blockIdx.x * blockOctets; first < job.listed;
             first += gridDim.x * blockOctets) {
            stepOctet<Kind>(job, first + threadIdx.x / octetSize, queue, count);
            if (Kind != Variant::Dense && ++rounds % roundsToFill == 0) {
                __syncthreads();
                flush(queue, job.nextList, tally);
            }
        }
        addUp(count, queue);
        __syncthreads();
        if (threadIdx.x == 0 && queue.updated > 0) {
            atomicAdd(&tally.count.updated, queue.updated);
            atomicAdd(&tally.count.changed, queue.changed);
            atomicAdd(&tally.count.gained, queue.gained);
        }
        flush(queue, job.nextList, tally);

        cooperative_groups::this_grid().sync();
        if (Kind != Variant::Dense) job.listed = tally.listed;
        if (tally.count.changed == 0) return;
        swapValues(job.phi, job.nextPhi);
        swapValues(job.list, job.nextList);
    }
}

template <Variant Kind>
void launchVariant(const StepJob& job) {
    const unsigned resident = gpu::residentBlocks(stepsKernel<Kind>, blockThreads);
    const unsigned blocks = std::min(resident, gpu::blocksFor(octetCount(job.extent), blockOctets));
    gpu::launchCooperative(stepsKernel<Kind>, blocks, blockThreads, 0, job,
                           "stepping the level set");
}

}  // namespace

void launchSteps(const StepJob& job) {
    if (job.variant == Variant::Sparse) launchVariant<Variant::Sparse>(job);
    if (job.variant == Variant::NarrowBand) launchVariant<Variant::NarrowBand>(job);
    if (job.variant == Variant::Dense) launchVariant<Variant::Dense>(job);
}

}  // namespace myofield::levelset
