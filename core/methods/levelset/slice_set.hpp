#pragma once

#include <bit>

#include "core/methods/levelset/activity.hpp"

namespace myofield::levelset {

/// A voxel within its slice.
struct Place {
    std::uint16_t x = 0;
    std::uint16_t y = 0;
};

struct SteppedVoxel {
    Place place;
    int effects = 0;
};

/// The active voxels of one slice, as a bit for each.
class SliceSet {
public:
    explicit SliceSet(const Extent& extent)
        : extent_(extent),
          perRow_((extent.columns + wordVoxels - 1) / wordVoxels),
          words_(perRow_ * extent.rows + 1),
          top_(extent.rows) {}

    void wake(int x, int y) {
        words_[y * perRow_ + x / wordVoxels] |= std::uint64_t{1} << x % wordVoxels;
        coverRows(y, y);
    }

    /// Wakes what the steps of the slice `Dz` before this one reach here. They are in rows' order.
    template <Variant Kind, int Dz>
    void wakeAfter(std::span<const SteppedVoxel> stepped) {
        if (stepped.empty()) return;
        const Extent extent = extent_;
        const std::ptrdiff_t perRow = perRow_;
        std::uint64_t* const words = words_.data();
        for (const SteppedVoxel voxel : stepped) {
            const auto wakeRun = [&](int dx, int dy, std::uint64_t bits) {
                const unsigned x = voxel.place.x + dx;
                std::uint64_t* word = words + (voxel.place.y + dy) * perRow + x / wordVoxels;
                const unsigned shift = x % wordVoxels;
                word[0] |= bits << shift;
                if (shift >= wordVoxels - 2 * wakeReach(Kind))
                    word[1] |= bits >> (wordVoxels - shift);
            };
            forEachWokenRun<Kind, Dz>(extent, voxel.place.x, voxel.place.y, voxel.effects, wakeRun);
        }
        coverRows(stepped.front().place.y - wakeReach(Kind),
                  stepped.back().place.y + wakeReach(Kind));
    }

    /// Calls `visit(x, y)` in the order of memory.
    template <class Visit>
    void forEach(const Visit& visit) const {
        const std::ptrdiff_t perRow = perRow_;
        for (int y = top_; y <= bottom_; ++y) {
            const std::uint64_t* row = &words_[y * perRow];
            for (int word = 0; word < perRow; ++word) {
                for (std::uint64_t bits = row[word]; bits != 0; bits &= bits - 1) {
                    visit(word * wordVoxels + std::countr_zero(bits), y);
                }
            }
        }
    }

    void clear() {
        if (top_ <= bottom_)
            std::fill(&words_[top_ * perRow_], &words_[(bottom_ + 1) * perRow_], 0);
        top_ = extent_.rows;
        bottom_ = -1;
    }

private:
    static constexpr int wordVoxels = 64;

    void coverRows(int top, int bottom) {
        top_ = std::min(top_, std::max(top, 0));
        bottom_ = std::max(bottom_, std::min(bottom, extent_.rows - 1));
    }

    Extent extent_;
    std::ptrdiff_t perRow_;
    std::vector<std::uint64_t> words_;
    int top_;  ///< no row outside these two holds any
    int bottom_ = -1;
};

}  // namespace myofield::levelset
