#include <cstring>

#include "core/compute/parallel.hpp"
#include "core/methods/levelset/byte_volume.hpp"
#include "core/methods/levelset/cpu_drive.hpp"
#include "core/methods/levelset/cpu_step.hpp"
#include "core/methods/levelset/slice_shares.hpp"

namespace myofield::levelset {
namespace {

/// Whether a voxel belongs in a list that is built afresh: grad phi is not zero there.
bool isSloped(const VolumeView<Phi>& phi, int x, int y, int z) {
    const Phi centre = phi(x, y, z);
    return phi(x - 1, y, z) != centre || phi(x + 1, y, z) != centre || phi(x, y - 1, z) != centre ||
           phi(x, y + 1, z) != centre || phi(x, y, z - 1) != centre || phi(x, y, z + 1) != centre;
}

/// Each slice keeps its own list and collects the wake-ups meant for it from its neighbours'
/// last step, so threads share no writes and meet once a step.
class CpuKernels final : public Kernels {
public:
    explicit CpuKernels(int threads) : threads_(threads) {}

    void load(VolumeView<float> image, std::span<const Drive> hints,
              const Crew::Lead& meanwhile) override {
        image_ = image;
        extent_ = image.extent;
        hints_ = hints;
        shares_ = SliceShares(extent_.slices);
        drive_ = ByteVolume<Drive>(extent_);
        phi_ = ByteVolume<Phi>(extent_);
        next_ = ByteVolume<Phi>(extent_);
        touchPages(drive_.begin(), extent_.size(), threads_);
        touchPages(phi_.begin(), extent_.size(), threads_);
        touchPages(next_.begin(), extent_.size(), threads_);
        slices_.assign(extent_.slices, Slice{SliceSet(extent_)});
        Crew::run(threads_, meanwhile);
    }

    void begin(std::span<const VoxelRun> inside) override {
        forEachSlice([&](int z) { std::fill_n(phi_.slice(z).data(), sliceStart(1), Phi{0}); });
        for (const VoxelRun run : inside)
            std::fill_n(phi_.begin() + run.first, run.count, phiInside);
    }

    void tune(const DriveRule& drive, const StepRule& step, Variant variant) override {
        rule_ = step;
        variant_ = variant;
        computeDrive(image_, hints_, drive, threads_, drive_.begin());
        forEachSlice([&](int z) {
            std::copy_n(phi_.slice(z).data(), sliceStart(1), next_.slice(z).data());
            for (auto& stepped : slices_[z].stepped) stepped.clear();
            listAfresh(z);
        });
        lastUpdated_ = worthThreads;
    }

    std::vector<StepCount> advance(int steps, RestWatch rest) override {
        std::vector<StepCount> counts;
        while (std::ssize(counts) < steps) {
            counts.push_back(step());
            if (rest.restsAfter(counts.back())) break;
        }
        return counts;
    }

    void readPhi(std::span<Phi> phi) const override {
        forEachSlice(
            [&](int z) { std::copy_n(phi_.slice(z).data(), sliceStart(1), &phi[sliceStart(z)]); });
    }

    void readActive(std::span<std::uint8_t> active) override {
        if (variant_ == Variant::Dense) return std::fill(active.begin(), active.end(), 1);
        forEachSlice([&](int z) {
            collectWakeUps(z);
            std::fill_n(&active[sliceStart(z)], sliceStart(1), std::uint8_t{0});
            slices_[z].active.forEach([&](int x, int y) { active[extent_.index(x, y, z)] = 1; });
        });
    }

private:
    /// Fewer updates than this take less time than starting the threads.
    static constexpr int worthThreads = 2000;

    struct alignas(64) Slice {
        SliceSet active;
        std::vector<Place> list;
        std::array<std::vector<SteppedVoxel>, 2> stepped;  ///< by the parity of the step
        StepCount count;
    };

    std::size_t sliceStart(int z) const { return extent_.index(0, 0, z); }

    template <class Work>
    void forEachSlice(Work&& work) const {
        parallelFor(extent_.slices, threads_, work);
    }

    /// Whether the row and the four beside it hold one value throughout.
    bool isFlat(const VolumeView<Phi>& phi, int y, int z) const {
        const Phi* row = phi.row(y, z);
        const auto same = [&](const Phi* other) {
            return std::memcmp(row, other, extent_.columns) == 0;
        };
        return std::memcmp(row, row + 1, extent_.columns - 1) == 0 && same(phi.row(y - 1, z)) &&
               same(phi.row(y + 1, z)) && same(phi.row(y, z - 1)) && same(phi.row(y, z + 1));
    }

    void listAfresh(int z) {
        const VolumeView<Phi> phi = phi_.view();
        SliceSet& active = slices_[z].active;
        active.clear();
        for (int y = 0; y < extent_.rows; ++y) {
            if (isFlat(phi, y, z)) continue;
            for (int x = 0; x < extent_.columns; ++x) {
                if (isSloped(phi, x, y, z)) active.wake(x, y);
            }
        }
    }

    template <Variant Kind, int Dz>
    void collectFrom(int z) {
        if (z - Dz < 0 || z - Dz >= extent_.slices) return;
        slices_[z].active.wakeAfter<Kind, Dz>(slices_[z - Dz].stepped[1 - parity_]);
    }

    template <Variant Kind, int... Dz>
    void collectAround(int z) {
        (collectFrom<Kind, Dz>(z), ...);
    }

    void collectWakeUps(int z) {
        if (variant_ == Variant::Sparse) collectAround<Variant::Sparse, 0, -1, 1>(z);
        if (variant_ == Variant::NarrowBand) collectAround<Variant::NarrowBand, 0, -1, 1, -2, 2>(z);
    }

    StepCount stepSlice(const StepBuffers& buffers, int z) {
        if (variant_ == Variant::Dense) return stepWholeSlice(buffers, rule_, z);
        Slice& slice = slices_[z];
        collectWakeUps(z);
        slice.list.clear();
        slice.active.forEach([&](int x, int y) {
            slice.list.push_back({static_cast<std::uint16_t>(x), static_cast<std::uint16_t>(y)});
        });
        slice.active.clear();
        const int waking = 1 << Changed | (variant_ == Variant::NarrowBand ? 1 << AtContour : 0);
        return stepListed(buffers, rule_, z, slice.list, waking, slice.stepped[parity_]);
    }

    StepCount step() {
        const StepBuffers buffers{phi_.view(), drive_.begin(), next_.begin()};
        shares_.forEach(lastUpdated_ < worthThreads ? 1 : threads_, [&](int z) {
            slices_[z].count = stepSlice(buffers, z);
            return slices_[z].count.updated;
        });
        std::swap(phi_, next_);
        parity_ = 1 - parity_;
        StepCount total;
        for (const Slice& slice : slices_) {
            total.updated += slice.count.updated;
            total.changed += slice.count.changed;
            total.gained += slice.count.gained;
        }
        lastUpdated_ = total.updated;
        return total;
    }

    int threads_;
    VolumeView<float> image_;
    Extent extent_;
    std::span<const Drive> hints_;
    StepRule rule_;
    Variant variant_ = Variant::Sparse;
    ByteVolume<Drive> drive_;
    ByteVolume<Phi> phi_;
    ByteVolume<Phi> next_;
    std::vector<Slice> slices_;
    SliceShares shares_;
    int parity_ = 0;
    int lastUpdated_ = 0;
};

}  // namespace

std::unique_ptr<Kernels> Kernels::cpu(int threads) {
    return std::make_unique<CpuKernels>(threads);
}

}  // namespace myofield::levelset
