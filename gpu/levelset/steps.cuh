#pragma once

#include "gpu/levelset/active_set.cuh"

namespace myofield::levelset {

/// A batch of steps. Each reads one phi and empties one set, and writes the other of each.
struct StepJob {
    Extent extent;
    StepRule rule;
    Variant variant = Variant::Sparse;
    const Drive* drive = nullptr;
    Phi* phi[2] = {};  ///< the first step reads the first
    ActiveSet active[2];
    RestWatch rest;
    StepCount* counts = nullptr;  ///< one for each step, zeroed
    int steps = 0;
};

/// One launch for the whole batch. It stops where `job.rest` sees the end.
void launchSteps(const StepJob& job);

}  // namespace myofield::levelset
