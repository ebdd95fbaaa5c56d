#pragma once

#include <span>

#include "core/methods/wall/ring.hpp"

namespace myofield::wall {

/// The intensities of one slice's tissues.
struct Levels {
    float air = 0;
    float muscle = 0;
    float blood = 1;

    MYOFIELD_HD float contrast() const { return blood - muscle; }
    /// Whether there is no contrast beyond rounding, and so no wall.
    bool flat() const { return contrast() <= 1e-4F * std::abs(blood) + 1e-12F; }
    /// 0 for muscle and 1 for blood.
    MYOFIELD_HD float scaled(float intensity) const { return (intensity - muscle) / contrast(); }
};

/// Both borders of the left ventricle's wall in one slice.
struct Walls {
    Ring inner;
    Ring outer;  ///< about the same centre
    Levels levels;
    PerRay shading{};  ///< the muscle's scaled intensity on each side, which coils make uneven

    MYOFIELD_HD ImagePoint centre() const { return inner.centre; }
    PerRay thickness() const;
    Walls about(ImagePoint point, Spacing spacing) const;
};

/// The levels that these borders enclose.
Levels measureLevels(const Slice& slice, const Walls& walls);

/// By how much the wall is darker than the blood on each ray, in scaled intensity.
PerRay wallContrast(const Slice& slice, const Walls& walls);

/// The inner border lies at the foot of the blood's edge, behind the trabeculae. Where the edge is
/// so smooth that there are none, this moves it half-way up, which is where a blurred step lies.
Ring onCleanEdge(const Slice& slice, const Walls& walls);

/// The mm of muscle behind the cavity on each ray, up to those of a thick wall.
PerRay muscleDepth(const Slice& slice, const Walls& walls);

/// About how many mm of blood lie against the outside of the wall on each side. The right
/// ventricle has the most, as fat lies in thinner layers.
PerRay bloodBeyond(const Slice& slice, const Walls& walls);

}  // namespace myofield::wall
