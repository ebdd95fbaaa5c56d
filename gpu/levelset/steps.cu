#include "gpu/levelset/steps.cuh"

#include <cooperative_groups.h>

#include "gpu/runtime/launch.cuh"

// A step is a chain of waits for memory, so it is kept short: each block owns every n-th line of
// the active set, compacts it into a list in shared memory, and gives each voxel a thread.
namespace myofield::levelset {
namespace {

constexpr unsigned blockThreads = 1024;
constexpr unsigned threadsPerLine = ActiveSet::lineWords / 4;

constexpr unsigned linesAtOnce = blockThreads / threadsPerLine;
constexpr unsigned quadVoxels = 128;

/// A block's list holds quads: four words of bits, of which some are set.
struct BlockLists {
    /// One atomic addition gives a quad both its place and the count of the voxels before it.
    static constexpr unsigned oneQuad = 1U << 20;

    uint4 bits[blockThreads];
    unsigned firstVoxel[blockThreads];
    unsigned voxelsBefore[blockThreads];
    unsigned lines[blockThreads];
    // Kept apart, or the compiler reads them in one load while a thread writes one of them.
    alignas(16) unsigned lineCount;
    alignas(16) unsigned tally;  ///< of quads and voxels; it only grows, and may wrap
    alignas(16) int changed;
    int gained;
    alignas(16) std::uint64_t rest[sizeof(RestWatch) / 8];  // __shared__ allows no constructor
};

/// What one step reads and writes.
struct Sides {
    const Phi* phi;
    Phi* nextPhi;
    ActiveSet active;
    ActiveSet nextActive;
};

/// phi around a voxel; the border voxels extend outwards.
struct AroundVoxel {
    __device__ AroundVoxel(const Phi* voxel, const Extent& extent, Voxel v)
        : centre(voxel),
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

template <Variant Kind, int Dz = -wakeReach(Kind)>
__device__ void wakeAround(const ActiveSet& set, const Extent& extent, unsigned index, Voxel v,
                           int effects) {
    if (v.z + Dz >= 0 && v.z + Dz < extent.slices) {
        forEachWokenRun<Kind, Dz>(extent, v.x, v.y, effects, [&](int dx, int dy, unsigned bits) {
            set.wake(index + (Dz * extent.rows + dy) * extent.columns + dx, bits);
        });
    }
    if constexpr (Dz < wakeReach(Kind)) wakeAround<Kind, Dz + 1>(set, extent, index, v, effects);
}

template <Variant Kind>
__device__ void stepVoxel(const StepJob& job, const Sides& sides, unsigned index,
                          StepCount& count) {
    const Voxel v = voxelAt(job.extent, index);
    const AroundVoxel at(sides.phi + index, job.extent, v);
    const int before = *at.centre;
    const float drive = job.drive[index];
    const Stepped stepped =
        job.rule.published ? job.rule.stepAllLevels(at, drive) : job.rule.stepContour(at, drive);
    count.changed += stepped.phi != before;
    count.gained += (stepped.phi > phiInside / 2) - (before > phiInside / 2);
    sides.nextPhi[index] = static_cast<Phi>(stepped.phi);
    if constexpr (Kind != Variant::Dense) {
        if (stepped.effects != 0)
            wakeAround<Kind>(sides.nextActive, job.extent, index, v, stepped.effects);
    }
}

/// The place of the set bit that has `rank` others before it.
__device__ unsigned placeOfBit(uint4 bits, unsigned rank) {
    unsigned place = 0;
    const auto passes = [&](unsigned count, unsigned width) {
        if (rank < count) return false;
        rank -= count;
        place += width;
        return true;
    };
    const uint2 half =
        passes(__popc(bits.x) + __popc(bits.y), 64) ? uint2{bits.z, bits.w} : uint2{bits.x, bits.y};
    unsigned word = passes(__popc(half.x), 32) ? half.y : half.x;
#pragma unroll
    for (unsigned width = 16; width > 0; width /= 2) {
        if (passes(__popc(word & (1U << width) - 1), width)) word >>= width;
    }
    return place;
}

__device__ unsigned listedVoxel(const BlockLists& lists, unsigned quads, unsigned rank) {
    unsigned quad = 0;
    for (unsigned leap = 1U << 31 - __clz(quads); leap > 0; leap /= 2) {
        if (quad + leap < quads && lists.voxelsBefore[quad + leap] <= rank) quad += leap;
    }
    return lists.firstVoxel[quad] + placeOfBit(lists.bits[quad], rank - lists.voxelsBefore[quad]);
}

/// What a thread keeps during a step.
struct Progress {
    bool rests = false;  ///< if it holds in any thread, the step is not taken
    unsigned tally = 0;  ///< the lists' when they were last emptied
    StepCount count;     ///< `updated` is the block's, and the other two are the thread's
};

/// Steps the voxels of a line for every few threads, and takes them out of the set. Threads without
/// one give `exists` as false. Returns false at rest.
template <Variant Kind>
__device__ bool stepLines(const StepJob& job, const Sides& sides, bool exists, unsigned line,
                          BlockLists& lists, Progress& progress) {
    const unsigned quad = line * threadsPerLine + threadIdx.x % threadsPerLine;
    uint4* stored = reinterpret_cast<uint4*>(sides.active.bits);
    const uint4 bits = exists ? stored[quad] : uint4{};
    const unsigned own = __popc(bits.x) + __popc(bits.y) + __popc(bits.z) + __popc(bits.w);
    if (own > 0) {
        const unsigned before = atomicAdd(&lists.tally, BlockLists::oneQuad + own) - progress.tally;
        const unsigned place = before / BlockLists::oneQuad;
        lists.bits[place] = bits;
        lists.firstVoxel[place] = quad * quadVoxels;
        lists.voxelsBefore[place] = before % BlockLists::oneQuad;
    }
    if (__syncthreads_or(progress.rests)) return false;
    if (own > 0) stored[quad] = {};
    const unsigned listed = lists.tally - progress.tally;
    const unsigned voxels = listed % BlockLists::oneQuad;
    for (unsigned rank = threadIdx.x; rank < voxels; rank += blockThreads) {
        stepVoxel<Kind>(job, sides, listedVoxel(lists, listed / BlockLists::oneQuad, rank),
                        progress.count);
    }
    progress.tally += listed;
    progress.count.updated += voxels;
    return true;
}

/// The block's share of one step. Returns false at rest.
template <Variant Kind>
__device__ bool stepBlock(const StepJob& job, const Sides& sides, BlockLists& lists,
                          Progress& progress) {
    const unsigned lines = lineCount(job.extent);
    const unsigned entry = threadIdx.x / threadsPerLine;
    if (sides.active.flags == nullptr) {
        const unsigned line = entry * gridDim.x + blockIdx.x;
        return stepLines<Kind>(job, sides, line < lines, line, lists, progress);
    }
    unsigned listed = 0;
    for (unsigned first = 0; first < lines; first += gridDim.x * blockThreads) {
        const unsigned line = first + threadIdx.x * gridDim.x + blockIdx.x;
        const bool flagged = line < lines && sides.active.flags[line] != 0;
        if (__syncthreads_or(progress.rests)) return false;
        if (flagged) {
            lists.lines[atomicAdd(&lists.lineCount, 1U) - listed] = line;
            sides.active.flags[line] = 0;
        }
        const unsigned found = __syncthreads_count(flagged);
        for (unsigned done = 0; done < found; done += linesAtOnce) {
            const bool exists = done + entry < found;
            stepLines<Kind>(job, sides, exists, exists ? lists.lines[done + entry] : 0, lists,
                            progress);
            __syncthreads();
        }
        listed += found;
    }
    return true;
}

template <>
__device__ bool stepBlock<Variant::Dense>(const StepJob& job, const Sides& sides, BlockLists&,
                                          Progress& progress) {
    if (__syncthreads_or(progress.rests)) return false;
    const auto voxels = static_cast<unsigned>(job.extent.size());
    for (unsigned first = blockIdx.x * blockThreads; first < voxels;
         first += gridDim.x * blockThreads) {
        if (first + threadIdx.x < voxels)
            stepVoxel<Variant::Dense>(job, sides, first + threadIdx.x, progress.count);
        progress.count.updated += min(voxels - first, blockThreads);
    }
    return true;
}

template <Variant Kind>
__global__ void __launch_bounds__(blockThreads, 1) stepsKernel(StepJob job) {
    __shared__ BlockLists lists;
    // The last thread has the least else to do.
    const bool keepsCounts = threadIdx.x == blockThreads - 1;
    RestWatch& rest = reinterpret_cast<RestWatch&>(lists.rest);
    if (keepsCounts) {
        rest = job.rest;
        lists.lineCount = lists.tally = lists.changed = lists.gained = 0;
    }
    __syncthreads();
    for (int step = 0; step < job.steps; ++step) {
        const bool odd = step % 2 != 0;
        const Sides sides{odd ? job.phi[1] : job.phi[0], odd ? job.phi[0] : job.phi[1],
                          odd ? job.active[1] : job.active[0], odd ? job.active[0] : job.active[1]};
        Progress progress;
        progress.rests = keepsCounts && step > 0 && rest.restsAfter(job.counts[step - 1]);
        if (!stepBlock<Kind>(job, sides, lists, progress)) return;
        const StepCount count = progress.count;
        if (count.changed != 0) atomicAdd(&lists.changed, count.changed);
        if (count.gained != 0) atomicAdd(&lists.gained, count.gained);
        __syncthreads();
        if (keepsCounts && count.updated > 0) {
            atomicAdd(&job.counts[step].updated, count.updated);
            atomicAdd(&job.counts[step].changed, lists.changed);
            atomicAdd(&job.counts[step].gained, lists.gained);
            lists.lineCount = lists.tally = lists.changed = lists.gained = 0;
        }
        cooperative_groups::this_grid().sync();
    }
}

template <Variant Kind>
void launchVariant(StepJob job) {
    const unsigned resident = gpu::residentBlocks(stepsKernel<Kind>, blockThreads);
    // With an odd count, a block's lines do not fall on the same rows of every slice.
    const unsigned blocks = (std::min(resident, lineCount(job.extent)) - 1) | 1;
    if (lineCount(job.extent) <= blocks * linesAtOnce) {
        for (ActiveSet& set : job.active) set.flags = nullptr;
    }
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
