#pragma once

#include "core/wall/walls.hpp"

namespace myofield::wall {

inline constexpr int samples = 88;
using Profile = std::array<float, samples>;

/// A wall from sample i to sample o of a ray costs inner[i] + outer[o].
struct BorderCosts {
    Profile inner{};
    Profile outer{};
};

/// The levels on each ray, since a coil lights one side of the heart more than the other.
std::array<Levels, rays> levelsByRay(const Slice& slice, const Walls& walls);
/// Walls::shading, for these borders and levels.
PerRay measureShading(const Slice& slice, const Walls& walls);

/// What the image says on one ray, sampled every `step` mm.
BorderCosts borderCosts(const Slice& slice, ImagePoint centre, const Levels& levels, int ray,
                        float step);

}  // namespace myofield::wall
