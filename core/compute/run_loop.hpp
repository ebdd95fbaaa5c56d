#pragma once

#include <functional>
#include <optional>

#include "core/compute/run_control.hpp"
#include "core/compute/summary.hpp"

namespace myofield {

/// What one batch of steps did.
struct Advance {
    long steps = 0;
    std::optional<Outcome> ended;
};

struct RunPlan {
    long maxSteps = 1;
    long firstBatch = 1;   ///< steps at full speed until their cost is known
    long visibleStep = 1;  ///< steps that make a change worth a frame, when watching or stepping
    /// Takes at most that many steps. The result must not depend on how they are cut into batches.
    std::function<Advance(long steps)> advance;
    /// Optional; called between batches with the steps so far.
    std::function<void(long steps)> preview;
};

/// Advances in batches of about 20 ms until the solver ends, reaches its limit or is cancelled.
/// Returns the outcome and the steps; a RunTimer adds the rest.
Summary runLoop(const RunPlan& plan, RunControl& control);

}  // namespace myofield
