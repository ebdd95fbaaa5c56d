#pragma once

#include "core/heart/strain/ring.hpp"
#include "core/methods/motion/tracking.hpp"

// What is known of how a wall moves, imposed on fields that are splines in plane.
namespace myofield::strain {

/// Makes the fields move the tissue as the rings do, without folding it within `region`. Returns
/// how far each myocardial voxel of `wall` could be followed, from 0 to 1.
Volume<float> holdToRings(std::span<const SliceRings> slices, const LabelVolume& wall,
                          Region region, int threads, motion::Tracking& tracking);

/// Removes from each node's path what changes faster than a heart moves, and then any folds within
/// `region`. The cycle has no first phase for this, and the reference phase stays still.
void smoothAndUnfold(motion::Tracking& tracking, std::span<const int> slices, Region region,
                     int threads);

}  // namespace myofield::strain
