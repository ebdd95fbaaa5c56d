#pragma once

#include <span>

#include "core/wall/ring.hpp"

namespace myofield::wall {

/// The intensities of one slice's tissues.
struct Levels {
    float air = 0;
    float muscle = 0;
    float blood = 1;

    /// 0 for muscle and 1 for blood.
    float scaled(float intensity) const { return (intensity - muscle) / (blood - muscle); }
};

/// Both borders of the left ventricle's wall in one slice.
struct Walls {
    Ring inner;
    Ring outer;  ///< about the same centre
    Levels levels;
    PerRay shading{};  ///< the muscle's scaled intensity on each side, which coils make uneven

    ImagePoint centre() const { return inner.centre; }
    PerRay thickness() const;
    Walls about(ImagePoint point, Spacing spacing) const;
    Walls movedTo(ImagePoint point) const;
};

/// The levels that these borders enclose.
Levels measureLevels(const Slice& slice, const Walls& walls);
/// A first guess at the levels, from a point in the blood.
Levels guessLevels(const Slice& slice, ImagePoint seed, float reachMm);

/// By how much the wall is darker than the blood on each ray, in scaled intensity.
PerRay wallContrast(const Slice& slice, const Walls& walls);

}  // namespace myofield::wall
