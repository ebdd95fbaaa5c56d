#include "core/compute/run_control.hpp"

#include <utility>

#include "core/base/stopwatch.hpp"

namespace myofield {

template <class Change>
void RunControl::change(Change apply) {
    const std::scoped_lock lock(mutex_);
    apply();
    changed_.notify_all();
}

void RunControl::cancel() {
    change([&] { cancelled_ = true; });
}

void RunControl::pause() {
    change([&] { paused_ = true; });
}

void RunControl::resume() {
    change([&] {
        paused_ = false;
        stepsGranted_ = 0;
    });
}

void RunControl::step() {
    change([&] {
        paused_ = true;
        ++stepsGranted_;
    });
}

void RunControl::setWatchInterval(double seconds) {
    change([&] { watchInterval_ = seconds; });
}

void RunControl::retune(ParameterSet parameters) {
    change([&] { retuned_ = std::move(parameters); });
}

bool RunControl::paused() const {
    const std::scoped_lock lock(mutex_);
    return paused_;
}

RunControl::Pace RunControl::awaitTurn() {
    const Stopwatch waited;
    std::unique_lock lock(mutex_);
    if (watchInterval_ > 0) {
        changed_.wait_for(lock, std::chrono::duration<double>(watchInterval_),
                          [&] { return cancelled_ || paused_ || watchInterval_ <= 0; });
    }
    changed_.wait(lock, [&] { return cancelled_ || !paused_ || stepsGranted_ > 0; });
    addIdleSeconds(waited.seconds());
    if (cancelled_) return Pace::Stop;
    if (paused_) --stepsGranted_;
    return paused_ || watchInterval_ > 0 ? Pace::Slow : Pace::Full;
}

std::optional<ParameterSet> RunControl::takeRetuned() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(retuned_, std::nullopt);
}

}  // namespace myofield
