#include "core/compute/run_loop.hpp"

#include <algorithm>

namespace myofield {

Summary runLoop(const RunPlan& plan, RunControl& control) {
    constexpr double batchSeconds = 0.02;
    constexpr double fastestGrowth = 8;  // a batch's first steps may be its cheapest

    Summary summary;
    long batch = plan.firstBatch;
    while (summary.steps < plan.maxSteps) {
        const RunControl::Pace pace = control.awaitTurn();
        if (pace == RunControl::Pace::Stop) {
            summary.outcome = Outcome::Cancelled;
            return summary;
        }
        const long asked = std::min(pace == RunControl::Pace::Slow ? plan.visibleStep : batch,
                                    plan.maxSteps - summary.steps);
        const Stopwatch working;
        const Advance done = plan.advance(asked);
        summary.steps += done.steps;
        if (done.ended) {
            summary.outcome = *done.ended;
            return summary;
        }
        const double growth = std::min(batchSeconds / working.seconds(), fastestGrowth);
        batch = std::max(1L, static_cast<long>(static_cast<double>(asked) * growth));

        if (plan.preview) {
            const Stopwatch previewing;
            plan.preview(summary.steps);
            control.addIdleSeconds(previewing.seconds());
        }
    }
    summary.outcome = Outcome::LimitReached;
    return summary;
}

}  // namespace myofield
