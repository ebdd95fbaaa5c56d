#pragma once

#include "core/methods/motion/solver/plan.hpp"

namespace myofield::motion {

/// Completes a level that has its lattice and iterations, and appends it to the plan. Its images
/// keep about `samplesPerStep` pixels from node to node, under a Gaussian of `blurCells` steps.
void addLevel(Plan& plan, Level level, double samplesPerStep, double smoothness, double blurCells);

}  // namespace myofield::motion
