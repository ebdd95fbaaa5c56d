#pragma once

#include "core/methods/motion/solver/lattice_bands.hpp"
#include "core/methods/motion/solver/plan.hpp"

namespace myofield::motion {

OffsetRange productOffsets(const Lattice& lattice, int axis);

/// Fills in the level's matrix shape and product strides, and adds its tables to the plan.
/// `stretching` weighs |grad u|^2 in one lattice cell against one pixel's squared difference.
void planMatrix(Plan& plan, Level& level, double stretching);

}  // namespace myofield::motion
