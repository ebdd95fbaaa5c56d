#include <cstring>

#include "core/compute/parallel.hpp"
#include "core/levelset/byte_volume.hpp"
#include "core/levelset/cpu_drive.hpp"
#include "core/levelset/cpu_step.hpp"
#include "core/levelset/slice_shares.hpp"

namespace myofield::levelset {
namespace {

/// Calls `wake(x, bits)` for each octet of a row that `woken` touches; `x` is the first column of
/// the octet in line.
template <class Wake>
void forEachWokenOctet(const Extent& extent, int x, unsigned woken, Wake&& wake) {
    for (int part = 0; part < 3; ++part) {
        const int first = x + (part - 1) * octetSize;
        const unsigned bits = woken >> (part * octetSize) & 0xFFU;
        if (bits == 0 || first < 0 || first >= extent.columns) continue;
        if (const unsigned inside = bits & bitsInside(extent, first)) wake(first, inside);
    }
}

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

    void load(VolumeView<float> image, std::span<const Drive> hints) override {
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
        slices_.assign(extent_.slices, Slice{SliceList(extent_)});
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
        forEachSlice([&](int z) {
            collectWakeUps(z);
            std::fill_n(&active[sliceStart(z)], sliceStart(1), std::uint8_t{0});
            const SliceList& list = slices_[z].list;
            for (const OctetPlace place : list.places()) {
                for (int i = 0; i < octetSize; ++i) {
                    if ((list.bitsAt(place) >> i & 1) == 0) continue;
                    active[extent_.index(place.x + i, place.y, z)] = 1;
                }
            }
        });
    }

private:
    /// Fewer updates than this take less time than starting the threads.
    static constexpr int worthThreads = 2000;

    struct alignas(64) Slice {
        SliceList list;
        std::array<std::vector<SteppedOctet>, 2> stepped;  ///< by the parity of the step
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
        const bool dense = variant_ == Variant::Dense;
        SliceList& list = slices_[z].list;
        list.clear();
        for (int y = 0; y < extent_.rows; ++y) {
            if (!dense && isFlat(phi, y, z)) continue;
            for (int x = 0; x < extent_.columns; ++x) {
                if (dense || isSloped(phi, x, y, z)) {
                    list.wake(x - x % octetSize, y, 1U << x % octetSize);
                }
            }
        }
    }

    template <Variant Kind, int Dz>
    void collectFrom(int z) {
        if (z - Dz < 0 || z - Dz >= extent_.slices) return;
        constexpr int reach = wakeReach(Kind) - (Dz < 0 ? -Dz : Dz);
        const Extent extent = extent_;
        SliceList& list = slices_[z].list;
        for (const SteppedOctet& octet : slices_[z - Dz].stepped[1 - parity_]) {
#pragma GCC unroll 5
            for (int dy = -reach; dy <= reach; ++dy) {
                const int y = octet.place.y + dy;
                if (y < 0 || y >= extent.rows) continue;
                forEachWokenOctet(extent, octet.place.x, wokenVoxels(Kind, octet.effects, dy, Dz),
                                  [&](int x, unsigned bits) { list.wake(x, y, bits); });
            }
        }
    }

    template <Variant Kind, int... Dz>
    void collectAround(int z) {
        (collectFrom<Kind, Dz>(z), ...);
    }

    void collectWakeUps(int z) {
        if (variant_ == Variant::Sparse) collectAround<Variant::Sparse, 0, -1, 1>(z);
        if (variant_ == Variant::NarrowBand) collectAround<Variant::NarrowBand, 0, -1, 1, -2, 2>(z);
    }

    OctetEffects effectsThatWake() const {
        if (variant_ == Variant::Dense) return 0;
        return variant_ == Variant::Sparse ? OctetEffects{0xFF} << Changed : ~OctetEffects{0};
    }

    StepCount step() {
        const StepBuffers buffers{phi_.view(), drive_.begin(), next_.begin()};
        shares_.forEach(lastUpdated_ < worthThreads ? 1 : threads_, [&](int z) {
            Slice& slice = slices_[z];
            collectWakeUps(z);
            slice.stepped[parity_].clear();
            slice.count = {};
            const auto octets = static_cast<int>(slice.list.places().size());
            if (octets == 0) return 0;
            slice.count =
                stepSlice(buffers, rule_, z, slice.list, effectsThatWake(), slice.stepped[parity_]);
            if (variant_ != Variant::Dense) slice.list.clear();
            return octets;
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
