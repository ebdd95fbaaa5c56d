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
/// An octet that changed always wakes itself. The two buffers of phi rely on that: the next step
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

/// Calls `wake(x, bits)` for each octet of a row that `woken` touches; `x` is the first column of
/// the octet in line.
template <class Wake>
MYOFIELD_HD void forEachWokenOctet(const Extent& extent, int x, unsigned woken, Wake&& wake) {
    for (int part = 0; part < 3; ++part) {
        const int first = x + (part - 1) * octetSize;
        const unsigned bits = woken >> (part * octetSize) & 0xFFU;
        if (bits == 0 || first < 0 || first >= extent.columns) continue;
        if (const unsigned inside = bits & bitsInside(extent, first)) wake(first, inside);
    }
}

/// Whether a voxel belongs in a list that is built afresh: grad phi is not zero there.
MYOFIELD_HD bool isSloped(const VolumeView<Phi>& phi, int x, int y, int z) {
    const Phi centre = phi(x, y, z);
    return phi(x - 1, y, z) != centre || phi(x + 1, y, z) != centre || phi(x, y - 1, z) != centre ||
           phi(x, y + 1, z) != centre || phi(x, y, z - 1) != centre || phi(x, y, z + 1) != centre;
}

}  // namespace myofield::levelset
