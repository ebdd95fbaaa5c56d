#include "core/compute/summary.hpp"

#include "core/compute/run_control.hpp"

namespace myofield {
namespace {

double transferSecondsOf(const Backend& backend) {
    return backend.gpu() != nullptr ? backend.gpu()->transferSeconds() : 0;
}

}  // namespace

std::string toText(Outcome outcome) {
    switch (outcome) {
        case Outcome::Converged:
            return "converged";
        case Outcome::LimitReached:
            return "limit-reached";
        case Outcome::Cancelled:
            return "cancelled";
        case Outcome::Diverged:
            break;
    }
    return "diverged";
}

Json Summary::toJson() const {
    return Json::object({{"backend", backend},
                         {"device", device},
                         {"threads", threads},
                         {"status", toText(outcome)},
                         {"steps", steps},
                         {"seconds", seconds},
                         {"transfer_seconds", transferSeconds},
                         {"warnings", warnings}});
}

RunTimer::RunTimer(const Backend& backend, const RunControl& control)
    : backend_(backend),
      control_(control),
      transferAtStart_(transferSecondsOf(backend)),
      idleAtStart_(control.idleSeconds()) {}

void RunTimer::stamp(Summary& summary) const {
    summary.seconds = watch_.seconds() - (control_.idleSeconds() - idleAtStart_);
    summary.transferSeconds = transferSecondsOf(backend_) - transferAtStart_;
    summary.backend = backend_.name();
    summary.device = backend_.description();
    summary.threads = backend_.threads();
}

}  // namespace myofield
