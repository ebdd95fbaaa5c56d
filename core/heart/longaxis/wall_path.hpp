#pragma once

#include "core/heart/longaxis/upright.hpp"

namespace myofield::longaxis {

/// The LV's wall in one frame, from the base of side 0 round the apex to the base of side 1.
struct WallPath {
    Path endocardium;
    Path epicardium;     ///< a point for each of the endocardium's
    double clarity = 0;  ///< the share of it that shows as muscle behind a border with blood

    Place base() const { return (endocardium.front() + endocardium.back()) / 2.0; }
    /// The index of the point that is farthest from the base.
    int apex() const;
};

/// The best wall near the crossings, by dynamic programming over its place and thickness along
/// rays. Its two ends are free, and stop where the muscle does. Absent if there are fewer than two
/// crossings.
std::optional<WallPath> findWall(const Upright& view, int phase,
                                 const std::vector<Crossing>& crossings);

}  // namespace myofield::longaxis
