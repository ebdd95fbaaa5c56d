#include "core/methods/phasefield/semi_implicit.hpp"

#include "core/base/error.hpp"
#include "core/compute/parallel.hpp"
#include "core/methods/phasefield/semi_implicit_kernels.hpp"

namespace myofield::phasefield {
namespace {

/// Diffusion sets no limit. The explicit terms do, through the times xi^2 and 1 / (g F^2).
StepPlan planSteps(const Problem& problem, const Evolution& evolution) {
    // The scheme is of first order: a front lags by about a tenth of this share. Where it comes to
    // rest does not depend on the step.
    const double share = evolution.endTime > 0 ? 0.1 : 1;
    float largestEdge = 0;
    double rate = 1 / (evolution.width * evolution.width);
    const float* edges = problem.edges.empty() ? nullptr : problem.edges.data();
    const float* forcing = problem.forcing.data();
    const std::size_t count = problem.forcing.size();
#pragma omp simd reduction(max : largestEdge, rate)
    for (std::size_t i = 0; i < count; ++i) {
        const float edge = edges != nullptr ? edges[i] : 1;
        const double own = static_cast<double>(edge) * forcing[i] * forcing[i];
        largestEdge = edge > largestEdge ? edge : largestEdge;
        rate = own > rate ? own : rate;
    }
    const double tau = share / rate;
    const auto stepsIn = [&](double time) { return std::clamp(std::ceil(time / tau), 1.0, 1e15); };
    if (evolution.endTime > 0) {
        const double steps = stepsIn(evolution.endTime);
        return {.tau = evolution.endTime / steps,
                .steps = static_cast<long>(steps),
                .largestEdge = largestEdge};
    }
    const double steps = stepsIn(restWindow(evolution));
    return {.tau = tau,
            .stepsPerLook = static_cast<long>(steps),
            .restingChange = restChange * steps * tau / restWindow(evolution),
            .largestEdge = largestEdge};
}

class SemiImplicitIntegrator final : public Integrator {
public:
    SemiImplicitIntegrator(const std::vector<Problem>& problems, const Evolution& evolution,
                           const Backend& backend)
        : tolerance_(evolution.gmres.tolerance),
          kernels_(backend.kernels<SemiImplicitKernels>()),
          progress_(problems.size()) {
        ImplicitProblems prepared{problems, evolution, std::vector<StepPlan>(problems.size()),
                                  std::vector<solve::RgCsr>(problems.size()), backend.threads()};
        parallelFor(static_cast<int>(problems.size()), backend.threads(), [&](int i) {
            prepared.plans[i] = planSteps(problems[i], evolution);
            if (evolution.gmres.variant != solve::GmresVariant::Plain) return;
            prepared.matrices[i] =
                implicitMatrix(edgesOf(problems[i]), evolution, prepared.plans[i].tau);
        });
        batch_ = kernels_->batch(std::move(prepared));
    }

    Advance advance(long steps) override {
        const long before = mostSteps();
        batch_->advance(progress_, steps);
        Advance done{mostSteps() - before};
        if (std::all_of(progress_.begin(), progress_.end(), std::mem_fn(&StepProgress::finished))) {
            done.ended = Outcome::Converged;
        }
        if (firstFailure() != nullptr) done.ended = Outcome::Diverged;
        return done;
    }

    std::vector<Image<float>> fields() override { return batch_->fields(progress_); }

    void report(Evolved& evolved) const override {
        for (const StepProgress& one : progress_) evolved.linearIterations += one.iterations;
        if (const StepProgress* failed = firstFailure()) {
            evolved.summary.warnings.push_back(
                concat("GMRES did not converge in step ", failed->steps + 1, ": its residual was ",
                       failed->latest.residual, " at iteration ", failed->latest.iterations,
                       ", and the tolerance is ", tolerance_));
        }
    }

private:
    long mostSteps() const {
        long most = 0;
        for (const StepProgress& one : progress_) most = std::max(most, one.steps);
        return most;
    }

    const StepProgress* firstFailure() const {
        for (const StepProgress& one : progress_) {
            if (!one.latest.converged) return &one;
        }
        return nullptr;
    }

    double tolerance_;
    std::unique_ptr<SemiImplicitKernels> kernels_;
    std::unique_ptr<ImplicitBatch> batch_;
    std::vector<StepProgress> progress_;
};

}  // namespace

solve::RgCsr implicitMatrix(const Image<float>& edges, const Evolution& evolution, double tau) {
    const AllenCahn<double> equation(evolution);
    const int columns = edges.columns();
    return {static_cast<int>(edges.size()), [&](int i, std::vector<solve::MatrixEntry>& entries) {
                const int x = i % columns;
                const int y = i / columns;
                if (x == 0 || y == 0 || x + 1 == columns || y + 1 == edges.rows()) {
                    entries.push_back({i, 1});
                    return;
                }
                const double west = tau * equation.overStepX2 * edges[i];
                const double east = tau * equation.overStepX2 * edges[i + 1];
                const double north = tau * equation.overStepY2 * edges[i];
                const double south = tau * equation.overStepY2 * edges[i + columns];
                entries = {{i - columns, -north},
                           {i - 1, -west},
                           {i, 1 + west + east + north + south},
                           {i + 1, -east},
                           {i + columns, -south}};
            }};
}

std::unique_ptr<Integrator> semiImplicitIntegrator(const std::vector<Problem>& problems,
                                                   const Evolution& evolution,
                                                   const Backend& backend) {
    const solve::GmresOptions& options = evolution.gmres;
    if (!(options.tolerance > 0) || options.maxIterations < 1 || options.degree < 1) {
        fail("GMRES needs a positive tolerance, iteration limit and degree");
    }
    return std::make_unique<SemiImplicitIntegrator>(problems, evolution, backend);
}

}  // namespace myofield::phasefield
