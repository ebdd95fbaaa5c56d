#pragma once

#include <string>
#include <vector>

#include "core/base/json.hpp"
#include "core/base/stopwatch.hpp"
#include "core/compute/backend.hpp"

namespace myofield {

enum class Outcome { Converged, LimitReached, Cancelled, Diverged };

/// "converged", "limit-reached", "cancelled" or "diverged".
std::string toText(Outcome outcome);

/// How a solver's run went.
struct Summary {
    Outcome outcome = Outcome::Converged;
    long steps = 0;
    double seconds = 0;          ///< set-up and transfers included; pauses and previews not
    double transferSeconds = 0;  ///< the part spent copying to and from the GPU
    std::string backend;         ///< Backend::name
    std::string device;          ///< Backend::description
    int threads = 1;
    std::vector<std::string> warnings;

    Json toJson() const;
};

class RunControl;

/// Times a solver from its first line, on the calling thread.
class RunTimer {
public:
    RunTimer(const Backend& backend, const RunControl& control);
    /// Fills in the times and the back end.
    void stamp(Summary& summary) const;

private:
    const Backend& backend_;
    const RunControl& control_;
    Stopwatch watch_;
    double transferAtStart_;
    double idleAtStart_;
};

}  // namespace myofield
