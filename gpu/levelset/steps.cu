#include "gpu/levelset/steps.cuh"

#include <cooperative_groups.h>

#include "gpu/runtime/launch.cuh"

// A step is a chain of waits for memory, so it is kept short: each block owns every n-th line of
// the active set, compacts it into a list in shared memory, and gives each voxel a thread.
namespace myofield::levelset {
namespace {

constexpr unsigned blockThreads = 1024;
constexpr unsigned threadsPerLine = ActiveSet::lineWords / 4;

struct BlockLists {
    static constexpr unsigned capacity = 8 * blockThreads;

    unsigned lines[blockThreads];
    unsigned voxels[capacity];
    // Kept apart, or the compiler reads them in one load while a thread writes one of them.
    alignas(16) unsigned lineCount;
    alignas(16) unsigned voxelCount;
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

/// Treats the voxel as the first of an octet.
template <Variant Kind>
__device__ void wakeAround(const ActiveSet& set, const Extent& extent, unsigned index, Voxel v,
                           int own) {
    constexpr int reach = wakeReach(Kind);
    OctetEffects effects = 0;
#pragma unroll
    for (int effect = 0; effect < effectCount; ++effect) {
        effects |= static_cast<OctetEffects>(own >> effect & 1) << (octetSize * effect);
    }
    const int left = min(v.x, reach);
    const unsigned inRow = (2U << (left + min(extent.columns - 1 - v.x, reach))) - 1;
#pragma unroll
    for (int dz = -reach; dz <= reach; ++dz) {
#pragma unroll
        for (int dy = -reach; dy <= reach; ++dy) {
            const unsigned woken = wokenVoxels(Kind, effects, dy, dz);
            if (woken == 0 || !VolumeView<Phi>{nullptr, extent}.contains({v.x, v.y + dy, v.z + dz}))
                continue;
            const unsigned inLine = index + (dz * extent.rows + dy) * extent.columns;
            if (Kind == Variant::Sparse && (dy != 0 || dz != 0)) {
                set.wake(inLine, 1);
            } else {
                set.wake(inLine - left, woken >> (octetSize - left) & inRow);
            }
        }
    }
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
        wakeAround<Kind>(sides.nextActive, job.extent, index, v, stepped.effects);
    }
}

/// Each thread brings 128 voxels' bits, from voxel `first` on. The list takes them in turns if it
/// cannot hold them all.
template <Variant Kind>
__device__ void stepBits(const StepJob& job, const Sides& sides, uint4 bits, unsigned first,
                         BlockLists& lists, StepCount& count) {
    unsigned words[] = {bits.x, bits.y, bits.z, bits.w};
    const unsigned own = __popc(bits.x) + __popc(bits.y) + __popc(bits.z) + __popc(bits.w);
    // The count only grows during a step, so it needs no barrier of its own to reset it.
    unsigned slot = own > 0 ? atomicAdd(&lists.voxelCount, own) : 0;
    unsigned total = 0;
    do {
        const unsigned done = count.updated;
#pragma unroll
        for (int i = 0; i < 4; ++i) {
            for (; words[i] != 0 && slot - done < BlockLists::capacity; words[i] &= words[i] - 1) {
                lists.voxels[slot++ - done] = first + 32 * i + __ffs(words[i]) - 1;
            }
        }
        __syncthreads();
        total = lists.voxelCount;
        const unsigned listed = min(total - done, BlockLists::capacity);
        for (unsigned i = threadIdx.x; i < listed; i += blockThreads) {
            stepVoxel<Kind>(job, sides, lists.voxels[i], count);
        }
        count.updated += listed;
        __syncthreads();
    } while (count.updated < total);
}

/// Steps the voxels of the listed lines, and takes them out of the set.
template <Variant Kind>
__device__ void stepLines(const StepJob& job, const Sides& sides, unsigned lines, BlockLists& lists,
                          StepCount& count) {
    for (unsigned done = 0; done < lines; done += blockThreads / threadsPerLine) {
        const unsigned entry = done + threadIdx.x / threadsPerLine;
        uint4 bits{};
        unsigned quad = 0;
        if (entry < lines) {
            const unsigned line = lists.lines[entry];
            quad = line * threadsPerLine + threadIdx.x % threadsPerLine;
            uint4& stored = reinterpret_cast<uint4*>(sides.active.bits)[quad];
            bits = stored;
            if ((bits.x | bits.y | bits.z | bits.w) != 0) stored = {};
            if (threadIdx.x % threadsPerLine == 0) sides.active.flags[line] = 0;
        }
        stepBits<Kind>(job, sides, bits, quad * 128, lists, count);
    }
}

/// `count.updated` is the block's, and the other two are the thread's. Returns false, having done
/// nothing, if `rests` holds for any thread.
template <Variant Kind>
__device__ bool stepBlock(const StepJob& job, const Sides& sides, bool rests, BlockLists& lists,
                          StepCount& count) {
    if constexpr (Kind == Variant::Dense) {
        if (__syncthreads_or(rests)) return false;
        const auto voxels = static_cast<unsigned>(job.extent.size());
        for (unsigned first = blockIdx.x * blockThreads; first < voxels;
             first += gridDim.x * blockThreads) {
            if (first + threadIdx.x < voxels)
                stepVoxel<Kind>(job, sides, first + threadIdx.x, count);
            count.updated += min(voxels - first, blockThreads);
        }
    } else {
        const unsigned lines = lineCount(job.extent);
        unsigned listed = 0;
        for (unsigned first = 0; first < lines; first += gridDim.x * blockThreads) {
            const unsigned line = first + threadIdx.x * gridDim.x + blockIdx.x;
            const bool flagged = line < lines && sides.active.flags[line] != 0;
            if (flagged) lists.lines[atomicAdd(&lists.lineCount, 1U) - listed] = line;
            if (first == 0 && __syncthreads_or(rests)) return false;
            const unsigned found = __syncthreads_count(flagged);
            stepLines<Kind>(job, sides, found, lists, count);
            listed += found;
        }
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
        lists.lineCount = lists.voxelCount = lists.changed = lists.gained = 0;
    }
    __syncthreads();
    for (int step = 0; step < job.steps; ++step) {
        const bool odd = step % 2 != 0;
        const Sides sides{odd ? job.phi[1] : job.phi[0], odd ? job.phi[0] : job.phi[1],
                          odd ? job.active[1] : job.active[0], odd ? job.active[0] : job.active[1]};
        const bool rests = keepsCounts && step > 0 && rest.restsAfter(job.counts[step - 1]);
        StepCount count;
        if (!stepBlock<Kind>(job, sides, rests, lists, count)) return;
        if (count.changed != 0) atomicAdd(&lists.changed, count.changed);
        if (count.gained != 0) atomicAdd(&lists.gained, count.gained);
        __syncthreads();
        if (keepsCounts && count.updated > 0) {
            atomicAdd(&job.counts[step].updated, count.updated);
            atomicAdd(&job.counts[step].changed, lists.changed);
            atomicAdd(&job.counts[step].gained, lists.gained);
            lists.lineCount = lists.voxelCount = lists.changed = lists.gained = 0;
        }
        cooperative_groups::this_grid().sync();
    }
}

template <Variant Kind>
void launchVariant(const StepJob& job) {
    const unsigned resident = gpu::residentBlocks(stepsKernel<Kind>, blockThreads);
    // With an odd count, a block's lines do not fall on the same rows of every slice.
    const unsigned blocks = (std::min(resident, lineCount(job.extent)) - 1) | 1;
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
