#include "gpu/levelset/steps.cuh"
#include "gpu/runtime/kernel_registry.cuh"
#include "gpu/runtime/launch.cuh"
#include "gpu/runtime/memory.cuh"
#include "gpu/runtime/staging.hpp"

namespace myofield::levelset {
namespace {

using gpu::DeviceBuffer;

/// A warp walks down a strip of one slice. Its first and last lanes only serve their neighbours.
struct DriveStrip {
    static constexpr int columns = 30;
    static constexpr int rows = 16;
    static constexpr int perBlock = 4;

    __host__ __device__ static Extent grid(const Extent& extent) {
        return {(extent.columns + columns - 1) / columns, (extent.rows + rows - 1) / rows,
                extent.slices};
    }
};

__global__ void __launch_bounds__(32 * DriveStrip::perBlock)
    driveKernel(VolumeView<float> image, const Drive* hints, DriveRule rule, Drive* drive) {
    constexpr unsigned wholeWarp = 0xFFFFFFFFU;
    const Extent& extent = image.extent;
    const int lane = threadIdx.x % 32;
    const Voxel strip =
        voxelAt(DriveStrip::grid(extent), blockIdx.x * DriveStrip::perBlock + threadIdx.x / 32);
    if (strip.z >= extent.slices) return;
    const int x = strip.x * DriveStrip::columns + lane - 1;
    const int top = strip.y * DriveStrip::rows;
    const float* column = image.row(0, strip.z) + min(max(x, 0), extent.columns - 1);
    const int below = strip.z > 0 ? -extent.columns * extent.rows : 0;
    const int above = strip.z + 1 < extent.slices ? extent.columns * extent.rows : 0;
    float blended[DriveStrip::rows + 2];
#pragma unroll
    for (int j = 0; j < DriveStrip::rows + 2; ++j) {
        const int at = min(max(top + j - 1, 0), extent.rows - 1) * extent.columns;
        blended[j] = blend(column[at + below], column[at], column[at + above], rule.smoothing.z);
    }
    const bool writes = lane > 0 && lane < 31 && x < extent.columns;
    const auto first = static_cast<unsigned>(extent.index(max(x, 0), top, strip.z));
#pragma unroll
    for (int j = 0; j < DriveStrip::rows; ++j) {
        const float own = blend(blended[j], blended[j + 1], blended[j + 2], rule.smoothing.y);
        const float smoothed = blend(__shfl_up_sync(wholeWarp, own, 1), own,
                                     __shfl_down_sync(wholeWarp, own, 1), rule.smoothing.x);
        if (!writes || top + j >= extent.rows) continue;
        const unsigned i = first + j * extent.columns;
        drive[i] = rule(smoothed, rule.shading.gain({x, top + j, strip.z}),
                        hints != nullptr ? hints[i] : 0);
    }
}

void fillRuns(const DeviceBuffer<VoxelRun>& runs, Phi* phi) {
    gpu::forEach(runs.size(), "placing the seeds",
                 [phi, run = runs.data()] __device__(std::size_t i) {
                     for (unsigned k = 0; k < run[i].count; ++k) phi[run[i].first + k] = phiInside;
                 });
}

/// Wakes the voxels where grad phi is not zero. Of two neighbours that differ one is not 0, so most
/// of the volume is passed over sixteen voxels at a time.
void wakeSloped(VolumeView<Phi> phi, ActiveSet set) {
    const std::size_t voxels = phi.extent.size();
    gpu::forEach(gpu::blocksFor(voxels, 16), "listing the active voxels",
                 [=] __device__(std::size_t part) {
                     const uint4 values = reinterpret_cast<const uint4*>(phi.data)[part];
                     if ((values.x | values.y | values.z | values.w) == 0) return;
                     for (unsigned i = 16 * part; i < min(16 * part + 16, voxels); ++i) {
                         if (phi.data[i] == 0) continue;
                         const Voxel v = voxelAt(phi.extent, i);
                         for (int side = 0; side < 6; ++side) {
                             const auto along = [side](int axis) {
                                 return side / 2 == axis ? side % 2 * 2 - 1 : 0;
                             };
                             const Voxel other{v.x + along(0), v.y + along(1), v.z + along(2)};
                             if (phi(other.x, other.y, other.z) == phi.data[i]) continue;
                             set.wake(i, 1);
                             set.wake(phi.extent.index(other.x, other.y, other.z), 1);
                         }
                     }
                 });
}

void unpackActive(ActiveSet set, const DeviceBuffer<std::uint8_t>& unpacked) {
    gpu::forEach(
        unpacked.size(), "reading the active voxels",
        [set, active = unpacked.data()] __device__(std::size_t i) { active[i] = set.holds(i); });
}

/// Voxels that follow each other in memory, of which some are not 0.
struct PhiRun {
    static constexpr unsigned words = 16;
    static constexpr unsigned voxels = (words - 1) * sizeof(unsigned);

    unsigned first;
    Phi values[voxels];
};

constexpr unsigned packThreads = 1024;

/// Lists those runs, in any order. A thread writes one word of a run.
__global__ void __launch_bounds__(packThreads)
    packKernel(const unsigned* phi, unsigned phiWords, PhiRun* runs, unsigned* count) {
    constexpr unsigned wholeWarp = 0xFFFFFFFFU;
    __shared__ unsigned ofBlock;
    __shared__ unsigned before;
    if (threadIdx.x == 0) ofBlock = 0;
    __syncthreads();
    const unsigned run = (blockIdx.x * packThreads + threadIdx.x) / PhiRun::words;
    const unsigned word = threadIdx.x % PhiRun::words;
    const unsigned source = run * (PhiRun::words - 1) + word - 1;
    const unsigned value = word > 0 && source < phiWords ? phi[source] : 0;
    const bool kept =
        (__ballot_sync(wholeWarp, value != 0) >> (threadIdx.x & PhiRun::words) & 0xFFFFU) != 0;
    const unsigned place =
        __shfl_sync(wholeWarp, kept && word == 0 ? atomicAdd(&ofBlock, 1U) : 0, 0, PhiRun::words);
    __syncthreads();
    if (threadIdx.x == 0 && ofBlock > 0) before = atomicAdd(count, ofBlock);
    __syncthreads();
    if (kept)
        reinterpret_cast<unsigned*>(runs + before + place)[word] =
            word == 0 ? run * PhiRun::voxels : value;
}

/// What a step reads; it writes another of these.
struct Generation {
    Generation() = default;
    explicit Generation(unsigned lines)
        : phi(std::size_t{lines} * ActiveSet::lineVoxels),
          bits(std::size_t{lines} * ActiveSet::lineWords),
          flags(lines) {}

    void clearActive() {
        bits.zero();
        flags.zero();
    }
    ActiveSet active() const { return {bits.data(), flags.data()}; }

    DeviceBuffer<Phi> phi;
    DeviceBuffer<unsigned> bits;
    DeviceBuffer<unsigned> flags;
};

class GpuKernels final : public Kernels {
public:
    void useHostThreads(int threads) override { hostThreads_ = threads; }

    void offerIdleWork(const std::function<void()>& work) override { idleWork_ = work; }

    void load(VolumeView<float> image, std::span<const Drive> hints,
              const Crew::Lead& meanwhile) override {
        extent_ = image.extent;
        drive_ = DeviceBuffer<Drive>(extent_.size());
        now_ = Generation(lineCount(extent_));
        next_ = Generation(lineCount(extent_));
        image_ = DeviceBuffer<float>(extent_.size());
        hints_ = DeviceBuffer<Drive>(hints.size());
        gpu::uploadStaged(hints_.data(), hints.data(), hints_.bytes(), hostThreads_);
        gpu::uploadBeside(image_.data(), image.data, image_.bytes(), hostThreads_, [&](Crew& crew) {
            for (Generation* generation : {&now_, &next_}) {
                generation->phi.zero();
                generation->clearActive();
            }
            if (meanwhile) meanwhile(crew);
        });
    }

    void begin(std::span<const VoxelRun> inside) override {
        const DeviceBuffer<VoxelRun> runs(inside);
        for (Generation* generation : {&now_, &next_}) fillRuns(runs, generation->phi.data());
    }

    void tune(const DriveRule& drive, const StepRule& step, Variant variant) override {
        rule_ = step;
        variant_ = variant;
        driveKernel<<<gpu::blocksFor(DriveStrip::grid(extent_).size(), DriveStrip::perBlock),
                      32 * DriveStrip::perBlock>>>({image_.data(), extent_}, hints_.data(), drive,
                                                   drive_.data());
        gpu::checkLaunch("reading the intensities");
        // The first time, this was done while the image was on its way.
        if (std::exchange(tuned_, true)) {
            gpu::check(cudaMemcpyAsync(next_.phi.data(), now_.phi.data(), now_.phi.bytes(),
                                       cudaMemcpyDeviceToDevice),
                       "copying the level set");
            now_.clearActive();
            next_.clearActive();
        }
        wakeSloped({now_.phi.data(), extent_}, now_.active());
    }

    std::vector<StepCount> advance(int steps, RestWatch rest) override {
        DeviceBuffer<StepCount> counts(steps);
        counts.zero();
        launchSteps({extent_,
                     rule_,
                     variant_,
                     drive_.data(),
                     {now_.phi.data(), next_.phi.data()},
                     {now_.active(), next_.active()},
                     rest,
                     counts.data(),
                     steps});
        if (idleWork_) std::exchange(idleWork_, nullptr)();
        std::vector<StepCount> taken;
        for (const StepCount& count : counts.download()) {
            taken.push_back(count);
            std::swap(now_, next_);
            if (rest.restsAfter(count)) break;
        }
        return taken;
    }

    void readPhi(std::span<Phi> phi) const override {
        gpu::downloadStaged(phi.data(), now_.phi.data(), phi.size(), hostThreads_);
    }

    void readPhiOntoZeros(std::span<Phi> phi) const override {
        const DeviceBuffer<PhiRun> runs(gpu::blocksFor(phi.size(), PhiRun::voxels));
        DeviceBuffer<unsigned> count(1);
        count.zero();
        packKernel<<<gpu::blocksFor(runs.size() * PhiRun::words, packThreads), packThreads>>>(
            reinterpret_cast<const unsigned*>(now_.phi.data()),
            gpu::blocksFor(phi.size(), sizeof(unsigned)), runs.data(), count.data());
        gpu::checkLaunch("reading the level set");
        gpu::downloadPieces(
            runs.data(), count.download().front() * sizeof(PhiRun), hostThreads_,
            [&](const void* piece, std::size_t, std::size_t bytes) {
                for (const PhiRun& run :
                     std::span(static_cast<const PhiRun*>(piece), bytes / sizeof(PhiRun))) {
                    const std::size_t inside =
                        std::min<std::size_t>(PhiRun::voxels, phi.size() - run.first);
                    std::copy_n(run.values, inside, &phi[run.first]);
                }
            });
    }

    void readActive(std::span<std::uint8_t> active) override {
        if (variant_ == Variant::Dense) {
            std::fill(active.begin(), active.end(), 1);
            return;
        }
        const DeviceBuffer<std::uint8_t> unpacked(extent_.size());
        unpackActive(now_.active(), unpacked);
        gpu::downloadStaged(active.data(), unpacked.data(), active.size(), hostThreads_);
    }

private:
    int hostThreads_ = 1;
    bool tuned_ = false;
    std::function<void()> idleWork_;
    Extent extent_;
    StepRule rule_;
    Variant variant_ = Variant::Sparse;
    DeviceBuffer<float> image_;
    DeviceBuffer<Drive> hints_;
    DeviceBuffer<Drive> drive_;
    Generation now_;
    Generation next_;
};

const gpu::Provide<GpuKernels> provided;

}  // namespace
}  // namespace myofield::levelset
