#pragma once

#include "core/levelset/step_rule.hpp"

// Which voxels the next step updates.
namespace myofield::levelset {

enum class Variant {
    Sparse,      ///< those that changed, and their neighbours
    NarrowBand,  ///< three voxels on each side of the contour
    Dense,       ///< all
};

/// Byte `e` has a bit for each voxel of an octet whose step had Effect `e`.
using OctetEffects = std::uint64_t;

MYOFIELD_HD unsigned voxelsWith(OctetEffects effects, Effect effect) {
    return static_cast<unsigned>(effects >> (octetSize * effect)) & 0xFFU;
}

/// How far a step's effects reach, in city-block distance.
MYOFIELD_HD constexpr int wakeReach(Variant variant) {
    return variant == Variant::NarrowBand ? 2 : 1;
}

/// The voxels that an octet's step wakes in the row `dy`, `dz` away. The three bytes stand for the
/// octet to the left, the one in line, and the one to the right.
///
/// A voxel that changed always wakes itself. The two buffers of phi rely on that: the next step
/// brings the older one up to date.
MYOFIELD_HD unsigned wokenVoxels(Variant variant, OctetEffects effects, int dy, int dz) {
    const auto inLine = [&](Effect effect) { return voxelsWith(effects, effect) << octetSize; };
    const int distance = (dy < 0 ? -dy : dy) + (dz < 0 ? -dz : dz);
    if (distance > wakeReach(variant)) return 0;
    if (variant == Variant::NarrowBand) {
        unsigned band = inLine(AtContour);
        for (int i = distance; i < wakeReach(variant); ++i) band |= band << 1 | band >> 1;
        return distance == 0 ? band | inLine(Changed) : band;
    }
    if (dy != 0) return inLine(dy < 0 ? WakesUp : WakesDown);
    if (dz != 0) return inLine(dz < 0 ? WakesBelow : WakesAbove);
    return inLine(Changed) | inLine(WakesLeft) >> 1 | inLine(WakesRight) << 1;
}

}  // namespace myofield::levelset
