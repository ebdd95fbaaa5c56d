#include "core/methods/phasefield/merson.hpp"

#include "core/methods/phasefield/independent_runs.hpp"

namespace myofield::phasefield {
namespace {

/// Step control as published, tau = min(0.8 tau (eps / e)^0.2, T - t), with bounds on its change.
class MersonRun {
public:
    MersonRun(std::unique_ptr<MersonStepper> stepper, const Evolution& evolution)
        : stepper_(std::move(stepper)),
          endTime_(evolution.endTime),
          tolerance_(evolution.tolerance),
          window_(restWindow(evolution)),
          tau_(window_ / 160) {}

    Advance advance(long steps) {
        Advance done;
        while (done.steps < steps && !done.ended) {
            ++done.steps;
            done.ended = step();
        }
        return done;
    }

    Image<float> field() const { return stepper_->field(); }

private:
    std::optional<Outcome> step() {
        constexpr double smallestShare = 1e-9;  // of the window: no sound problem needs less
        const bool last = endTime_ > 0 && tau_ >= endTime_ - time_;
        const double tau = last ? endTime_ - time_ : tau_;
        const double error = stepper_->attempt(tau);
        const double factor = std::clamp(0.8 * std::pow(tolerance_ / error, 0.2), 0.1, 5.0);
        tau_ = std::min(tau * factor, window_);
        if (error >= tolerance_) {
            return tau_ < smallestShare * window_ ? std::optional(Outcome::Diverged) : std::nullopt;
        }
        stepper_->accept();
        time_ += tau;
        if (last || (endTime_ <= 0 && rests())) return Outcome::Converged;
        return std::nullopt;
    }

    bool rests() {
        if (time_ < lastLook_ + window_) return false;
        lastLook_ = time_;
        return stepper_->takeChange() < restChange;
    }

    std::unique_ptr<MersonStepper> stepper_;
    double endTime_;
    double tolerance_;
    double window_;
    double tau_;
    double time_ = 0;
    double lastLook_ = 0;
};

}  // namespace

std::unique_ptr<Integrator> mersonIntegrator(const std::vector<Problem>& problems,
                                             const Evolution& evolution, Kernels& kernels,
                                             int threads) {
    return std::make_unique<IndependentRuns<MersonRun>>(problems.size(), threads, [&](int index) {
        return MersonRun(kernels.merson(problems[index], evolution), evolution);
    });
}

}  // namespace myofield::phasefield
