#pragma once

#include "core/motion/solver/lattice_bands.hpp"
#include "core/motion/solver/plan.hpp"

namespace myofield::motion {

/// The weights of the integrals of |grad u|^2 and of the squared second derivatives, per lattice
/// cell.
struct Penalty {
    double stretching = 0;
    double bending = 0;
};

OffsetRange productOffsets(const Lattice& lattice, int axis);

/// Fills in the level's matrix shape and product strides, and adds its tables to the plan.
void planMatrix(Plan& plan, Level& level, Penalty penalty);

}  // namespace myofield::motion
