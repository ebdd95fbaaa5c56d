#pragma once

#include "core/base/stack.hpp"
#include "core/heart/strain/ring.hpp"
#include "core/methods/motion/tracking.hpp"

// What is known of how a wall moves, imposed on one slice of fields that are splines in plane.
namespace myofield::strain {

/// Finds how the tissue moves within the rings, and makes the fields move it so. Writes to
/// `tracked` how far each myocardial pixel of `wall` could be followed, from 0 to 1.
void holdToRings(std::vector<Ring> rings, Borders source, const Stack& stack, MaskView wall,
                 int slice, Region region, motion::Tracking& tracking, ImageView<float> tracked);

/// Removes from each node's path what changes faster than a heart moves, and then any folds within
/// `region`. The cycle has no first phase for this, and the reference phase stays still.
void smoothAndUnfold(motion::Tracking& tracking, int slice, Region region);

}  // namespace myofield::strain
