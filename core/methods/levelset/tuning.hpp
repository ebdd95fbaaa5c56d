#pragma once

#include "core/methods/levelset/options.hpp"
#include "core/methods/levelset/survey.hpp"

// From the options and the surveyed tissue to the numbers that the kernels use.
namespace myofield::levelset {

DriveRule driveRuleFor(const Problem& problem, const Tissue& surveyed, const Options& options);

/// With the longest stable time step.
StepRule stepRuleFor(const Problem& problem, const Options& options);

/// The problem's start, and a small ball around each seed, cut to the voxels that the window
/// connects to it. Throws an Error for a seed whose intensity is outside a window that
/// the options give.
std::vector<VoxelRun> startOf(const Problem& problem, const DriveRule& rule,
                              const Options& options);

}  // namespace myofield::levelset
