#pragma once

#include "core/methods/levelset/step_rule.hpp"

// Which voxels the next step updates.
namespace myofield::levelset {

enum class Variant {
    Sparse,      ///< those that changed, and their neighbours
    NarrowBand,  ///< three voxels on each side of the contour
    Dense,       ///< all
};

/// How far a step's effects reach, in city-block distance.
MYOFIELD_HD constexpr int wakeReach(Variant variant) {
    return variant == Variant::NarrowBand ? 2 : 1;
}

/// Calls `wake(dx, dy, bits)` for the voxels that a step at `x`, `y` wakes in the slice `Dz` away.
/// Bit i stands for column x + dx + i of row y + dy. There may be no bits, but none is outside.
///
/// A voxel that changed always wakes itself. The two buffers of phi rely on that: the next step
/// brings the older one up to date.
template <Variant Kind, int Dz, class Wake>
MYOFIELD_HD void forEachWokenRun(const Extent& extent, int x, int y, int effects,
                                 const Wake& wake) {
    const auto has = [effects](Effect effect) {
        return static_cast<unsigned>(effects) >> effect & 1;
    };
    const auto wakeAround = [&](int dy, int side, unsigned bits) {
        if (y + dy < 0 || y + dy >= extent.rows) return;
        if (side == 0 || (x >= side && x + side < extent.columns)) return wake(-side, dy, bits);
        const int left = x < side ? x : side;
        const int right = x + side < extent.columns ? side : extent.columns - 1 - x;
        wake(-left, dy, bits >> (side - left) & ((2U << (left + right)) - 1));
    };
    constexpr int reach = wakeReach(Kind) - (Dz < 0 ? -Dz : Dz);
    if constexpr (Kind == Variant::NarrowBand) {
        const auto wakeRow = [&](int dy, int side) {
            const unsigned itself = dy == 0 && Dz == 0 ? has(Changed) << side : 0;
            wakeAround(dy, side, has(AtContour) * ((2U << 2 * side) - 1) | itself);
        };
        wakeRow(0, reach);
        if constexpr (reach >= 1) wakeRow(-1, reach - 1), wakeRow(1, reach - 1);
        if constexpr (reach >= 2) wakeRow(-2, 0), wakeRow(2, 0);
    } else if constexpr (Dz != 0) {
        wake(0, 0, has(Dz < 0 ? WakesBelow : WakesAbove));
    } else {
        wakeAround(-1, 0, has(WakesUp));
        wakeAround(0, 1, has(WakesLeft) | has(Changed) << 1 | has(WakesRight) << 2);
        wakeAround(1, 0, has(WakesDown));
    }
}

}  // namespace myofield::levelset
