#include "gpu/levelset/steps.cuh"
#include "gpu/runtime/kernel_registry.cuh"
#include "gpu/runtime/launch.cuh"
#include "gpu/runtime/memory.cuh"
#include "gpu/runtime/staging.hpp"

namespace myofield::levelset {
namespace {

using gpu::DeviceBuffer;

__device__ Voxel voxelAt(const Extent& extent, unsigned index) {
    const unsigned row = index / extent.columns;
    return {static_cast<int>(index % extent.columns), static_cast<int>(row % extent.rows),
            static_cast<int>(row / extent.rows)};
}

void computeDrive(VolumeView<float> image, const Drive* hints, const DriveRule& rule,
                  Drive* drive) {
    gpu::forEach(image.extent.size(), "reading the intensities", [=] __device__(std::size_t i) {
        const Voxel v = voxelAt(image.extent, i);
        drive[i] = rule(smoothedAt(image, v, rule.smoothing), rule.shading.gain(v),
                        hints != nullptr ? hints[i] : 0);
    });
}

void fillRuns(const DeviceBuffer<VoxelRun>& runs, Phi* phi) {
    gpu::forEach(runs.size(), "placing the seeds",
                 [phi, run = runs.data()] __device__(std::size_t i) {
                     for (unsigned k = 0; k < run[i].count; ++k) phi[run[i].first + k] = phiInside;
                 });
}

void listAfresh(VolumeView<Phi> phi, DeviceList list, unsigned* listed) {
    gpu::forEach(octetCount(phi.extent), "listing the active voxels",
                 [=] __device__(std::size_t i) {
                     const Voxel first = placeOf(phi.extent, i);
                     unsigned bits = 0;
                     for (int k = 0; k < octetSize && first.x + k < phi.extent.columns; ++k) {
                         if (isSloped(phi, first.x + k, first.y, first.z)) bits |= 1U << k;
                     }
                     list.bitsOf(i) = bits;
                     if (bits != 0) list.octets[atomicAdd(listed, 1U)] = i;
                 });
}

void unpackActive(Extent extent, DeviceList list, std::uint8_t* active) {
    gpu::forEach(extent.size(), "reading the active voxels", [=] __device__(std::size_t i) {
        const auto index = static_cast<unsigned>(i);
        const unsigned x = index % extent.columns;
        const unsigned octet = index / extent.columns * octetsPerRow(extent) + x / octetSize;
        active[i] = list.bitsOf(octet) >> x % octetSize & 1;
    });
}

/// What a step reads; it writes another of these.
struct Generation {
    DeviceBuffer<Phi> phi;
    DeviceBuffer<unsigned> octets;
    DeviceBuffer<unsigned> bits;

    DeviceList list() const { return {octets.data(), bits.data()}; }
};

class GpuKernels final : public Kernels {
public:
    void useHostThreads(int threads) override { hostThreads_ = threads; }

    void load(VolumeView<float> image, std::span<const Drive> hints) override {
        extent_ = image.extent;
        drive_ = DeviceBuffer<Drive>(extent_.size());
        for (Generation* generation : {&now_, &next_}) {
            *generation = {DeviceBuffer<Phi>(extent_.size()),
                           DeviceBuffer<unsigned>(octetCount(extent_)),
                           DeviceBuffer<unsigned>(gpu::blocksFor(octetCount(extent_), 4))};
        }
        image_ = DeviceBuffer<float>(extent_.size());
        gpu::uploadStaged(image_.data(), image.data, image_.bytes(), hostThreads_);
        hints_ = DeviceBuffer<Drive>(hints);
    }

    void begin(std::span<const VoxelRun> inside) override {
        now_.phi.zero();
        fillRuns(DeviceBuffer<VoxelRun>(inside), now_.phi.data());
    }

    void tune(const DriveRule& drive, const StepRule& step, Variant variant) override {
        rule_ = step;
        variant_ = variant;
        computeDrive({image_.data(), extent_}, hints_.data(), drive, drive_.data());
        gpu::check(cudaMemcpyAsync(next_.phi.data(), now_.phi.data(), now_.phi.bytes(),
                                   cudaMemcpyDeviceToDevice),
                   "copying the level set");
        next_.bits.zero();
        DeviceBuffer<unsigned> listed(1);
        listed.zero();
        listAfresh({now_.phi.data(), extent_}, now_.list(), listed.data());
        listed_ = listed.download()[0];
    }

    std::vector<StepCount> advance(int steps) override {
        DeviceBuffer<Tally> tallies(steps);
        tallies.zero();
        launchSteps({extent_, rule_, variant_, drive_.data(), now_.phi.data(), next_.phi.data(),
                     now_.list(), next_.list(),
                     variant_ == Variant::Dense ? octetCount(extent_) : listed_, tallies.data(),
                     steps});
        std::vector<StepCount> counts;
        for (const Tally& tally : tallies.download()) {
            counts.push_back(tally.count);
            listed_ = tally.listed;
            std::swap(now_, next_);
            if (tally.count.changed == 0) break;
        }
        return counts;
    }

    void readPhi(std::span<Phi> phi) const override {
        gpu::downloadStaged(phi.data(), now_.phi.data(), phi.size(), hostThreads_);
    }

    void readActive(std::span<std::uint8_t> active) override {
        if (variant_ == Variant::Dense) {
            std::fill(active.begin(), active.end(), 1);
            return;
        }
        const DeviceBuffer<std::uint8_t> unpacked(extent_.size());
        unpackActive(extent_, now_.list(), unpacked.data());
        gpu::downloadStaged(active.data(), unpacked.data(), active.size(), hostThreads_);
    }

private:
    int hostThreads_ = 1;
    Extent extent_;
    StepRule rule_;
    Variant variant_ = Variant::Sparse;
    DeviceBuffer<float> image_;
    DeviceBuffer<Drive> hints_;
    DeviceBuffer<Drive> drive_;
    Generation now_;
    Generation next_;
    unsigned listed_ = 0;
};

const gpu::Provide<GpuKernels> provided;

}  // namespace
}  // namespace myofield::levelset
