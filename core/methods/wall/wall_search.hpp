#pragma once

#include "core/methods/wall/walls.hpp"

// Finds both borders of the left ventricle's wall at once, as the cheapest closed path through
// (outer radius, thickness) around a fan of rays.
namespace myofield::wall {

/// What is known beyond the slice's own pixels.
struct Guide {
    Walls expected;
    /// The cost of each mm away from the expected inner border, outer border and thickness.
    float innerPull = 0;
    float outerPull = 0;
    float thicknessPull = 0;
    /// The share by which the expected walls move along with the found ones, as slices taken in
    /// different breath-holds do not line up.
    float drift = 0;
    /// Optional, the size of the slice: from -1 (not cavity) to 1 (cavity).
    ImageView<const float> belief;
    /// Of blood over muscle. Without it, a cavity that has closed would pass its muscle for blood.
    float leastContrast = 0;
};

struct Found {
    Walls walls;
    float cost = 0;        ///< the image's part, for a mean ray: lower is a clearer wall
    float guidedCost = 0;  ///< with the guide's part
};

/// Searches about the centre of `start`, with its levels, then again about the centre of what it
/// found.
Found followWalls(const Slice& slice, const Walls& start, const Guide& guide);

/// From nothing but a point in the cavity.
Found findWalls(const Slice& slice, ImagePoint seed, ImageView<const float> belief = {});

}  // namespace myofield::wall
