#pragma once

#include <functional>

#include "core/compute/run_control.hpp"
#include "core/compute/summary.hpp"
#include "core/methods/motion/solver/kernels.hpp"

namespace myofield::motion {

struct Solution {
    /// Each pair's parameters on the finest lattice. One not yet begun has none.
    std::vector<Part> parts;
    /// The mean cost of a pixel at the start and after each iteration, over the pairs begun.
    std::vector<float> costs;
    /// Converged once at most a tenth of the pairs still gained at the limit.
    Outcome outcome = Outcome::Converged;
    long iterations = 0;  ///< the most that a pair took
};

/// Takes pairs of the kernels' frames through the plan, in as few batches as the kernels allow.
Solution solvePairs(Kernels& kernels, const Plan& plan, std::span<const FramePair> pairs,
                    int threads, RunControl& control,
                    const std::function<void(const Solution&)>& preview);

/// The costs as shares of the first.
std::vector<float> errorCurveOf(std::vector<float> costs);

}  // namespace myofield::motion
