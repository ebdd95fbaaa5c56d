#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>

#include "core/base/parameters.hpp"

namespace myofield {

/// Steers one running solver from any other thread.
class RunControl {
public:
    void cancel();
    void pause();
    void resume();
    /// Pauses after one more visible step.
    void step();
    /// Slows the run to one visible step every `seconds`; 0 is full speed.
    void setWatchInterval(double seconds);
    /// Offers new values to a solver that can take them while it runs.
    void retune(ParameterSet parameters);

    bool cancelled() const { return cancelled_; }
    bool paused() const;

    // The solver's side.
    enum class Pace { Full, Slow, Stop };
    /// Blocks while paused or slowed, then says how to go on.
    Pace awaitTurn();
    std::optional<ParameterSet> takeRetuned();
    /// Time spent waiting or previewing, which is not the solver's.
    double idleSeconds() const { return idleSeconds_; }
    void addIdleSeconds(double seconds) { idleSeconds_ += seconds; }

private:
    template <class Change>
    void change(Change apply);

    mutable std::mutex mutex_;
    std::condition_variable changed_;
    std::atomic<bool> cancelled_ = false;
    std::atomic<double> idleSeconds_ = 0;
    bool paused_ = false;
    int stepsGranted_ = 0;
    double watchInterval_ = 0;
    std::optional<ParameterSet> retuned_;
};

}  // namespace myofield
