#include "ui/window/timings/comparison.hpp"

namespace myofield::ui {
namespace {

Trial medianTrial(const TimedJob& job, const Backend& backend, RunControl& control) {
    // The GPU's first run also loads its kernels.
    if (backend.gpu() != nullptr) job.run(backend, control);
    const Stopwatch watch;
    Trial trial;
    std::vector<Summary> runs;
    do {
        trial = job.run(backend, control);
        runs.push_back(trial.summary);
    } while (runs.size() < 5 && watch.seconds() < 1 && !control.cancelled());
    std::ranges::sort(runs, {}, &Summary::seconds);
    trial.summary = runs[(runs.size() - 1) / 2];
    return trial;
}

}  // namespace

Comparison compareBackends(const TimedJob& job, RunControl& control) {
    const Backend best = Backend::select(BackendChoice::Auto);
    const Trial fast = medianTrial(job, best, control);
    const Trial slow = medianTrial(job, Backend::cpu(best.gpu() != nullptr ? 0 : 1), control);
    if (control.cancelled()) return {};
    return {{slow.summary, fast.summary},
            job.agreement(slow.result, fast.result),
            best.fallbackReason()};
}

}  // namespace myofield::ui
