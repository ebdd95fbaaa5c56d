#pragma once

#include <optional>

#include "core/methods/wall/walls.hpp"

// The right ventricle is a crescent: what a nearly convex outline holds outside the left
// ventricle. Rays pass through the left ventricle at no cost, and so reach the crescent's horns.
namespace myofield::wall {

struct CrescentGuide {
    Ring expected;
    /// The cost of each mm outside, and inside, the expected outline.
    float growPull = 0;
    float shrinkPull = 0;
    /// The ray of the left ventricle that points at the right one.
    float side = 0;
    /// Optional, the size of the slice: from -1 (not cavity) to 1 (cavity).
    ImageView<const float> belief;
};

/// Empty if next to nothing outside the left ventricle looks like blood.
std::optional<Ring> followCrescent(const Slice& slice, const Walls& left,
                                   const CrescentGuide& guide);

struct FreeWall {
    /// 1 where its edge is so smooth that there are no trabeculae, and the cavity is just the
    /// blood.
    float clean = 0;
    Levels levels;
};
FreeWall examineFreeWall(const Slice& slice, const Walls& left, const Ring& outline);

/// The area of `outline` outside `left`.
float crescentAreaMm2(const Ring& outline, const Ring& left, Spacing spacing);

}  // namespace myofield::wall
