#pragma once

#include "core/phasefield/equation.hpp"
#include "core/solve/sparse_kernels.hpp"

// One linear system a step, with a row for every pixel:
//
//     (I - tau div g grad) u(k+1) = u(k) + tau g (u (1 - u) (u - 1/2) / xi^2 + F |grad u|)(k)
//
// The rows of the border say u = 0.
namespace myofield::phasefield {

struct StepPlan {
    double tau = 0;
    long steps = 0;         ///< to the end time; 0 runs until the front rests
    long stepsPerLook = 0;  ///< between tests for rest
    double restingChange = 0;
};

struct StepProgress {
    long steps = 0;
    long iterations = 0;
    bool finished = false;
    solve::GmresResult latest;  ///< if it did not converge, that step was not taken

    MYOFIELD_HD bool ended() const { return finished || !latest.converged; }
};

/// One problem's arrays, wherever they lie.
struct Scheme {
    /// u(k) is vector k % 3, so the last three steps are at hand.
    enum Vector { History = 0, RightSide = 3, LastLook, Work, Count = Work + solve::gmresVectors };

    AllenCahn<double> equation;
    solve::GmresOptions options;
    StepPlan plan;
    ImageView<const float> edges;
    const float* forcing;
    solve::Vectors vectors;

    MYOFIELD_HD double* field(long step) const { return vectors[static_cast<int>(step % 3)]; }
};

/// Sets up one row of a step's system: its right side, and the first guess at its solution.
struct PrepareStep {
    MYOFIELD_HD PrepareStep(const Scheme& scheme, long step)
        : equation(scheme.equation),
          tau(scheme.plan.tau),
          edges(scheme.edges),
          forcing(scheme.forcing),
          u(scheme.field(step)),
          previous(scheme.field(step + 2)),
          next(scheme.field(step + 1)),
          b(scheme.vectors[Scheme::RightSide]) {
        if (scheme.options.variant == solve::GmresVariant::Plain) return;
        // The warm start extends the parabola through the last three steps. A start with sharp
        // edges is no guide, so the first steps use fewer.
        weights[0] = step < 2 ? 1 : (step < 4 ? 2 : 3);
        weights[1] = step < 2 ? 0 : (step < 4 ? -1 : -3);
        weights[2] = step < 4 ? 0 : 1;
    }

    MYOFIELD_HD void operator()(int i) const {
        const int x = i % edges.columns;
        const int y = i / edges.columns;
        double right = 0;
        if (x > 0 && y > 0 && x + 1 < edges.columns && y + 1 < edges.rows) {
            const Neighbourhood<double> around{u[i], u[i - 1], 0, u[i - edges.columns], 0};
            right = u[i] + tau * edges.data[i] * equation.source(around, forcing[i]);
        }
        b[i] = right;
        next[i] = weights[0] * u[i] + weights[1] * previous[i] + weights[2] * next[i];
    }

    AllenCahn<double> equation;
    double tau;
    ImageView<const float> edges;
    const float* forcing;
    const double* u;
    const double* previous;
    double* next;
    double* b;
    double weights[3] = {};
};

/// 1 for a pixel that has moved since the last look, which this replaces.
struct CountMoved {
    const double* u;
    double* lastLook;
    double restingChange;

    MYOFIELD_HD double operator()(int i) const {
        const double change = std::abs(u[i] - lastLook[i]);
        lastLook[i] = u[i];
        return change < restingChange ? 0 : 1;
    }
};

/// Up to `steps` more steps. Every thread of the team makes the same call, and gets the same
/// result.
MYOFIELD_EITHER_SIDE
template <class Team, class Basis>
MYOFIELD_HD StepProgress takeSteps(Team& team, Basis& basis, const Scheme& scheme,
                                   StepProgress progress, long steps) {
    const StepPlan& plan = scheme.plan;
    for (long taken = 0; taken < steps && !progress.ended(); ++taken) {
        team.forEach(PrepareStep(scheme, progress.steps));
        double* next = scheme.field(progress.steps + 1);
        progress.latest = gmres(basis, scheme.vectors[Scheme::RightSide], next, scheme.options);
        progress.iterations += progress.latest.iterations;
        if (!progress.latest.converged) break;
        progress.finished = ++progress.steps == plan.steps;
        if (plan.steps == 0 && progress.steps % plan.stepsPerLook == 0) {
            const CountMoved moved{next, scheme.vectors[Scheme::LastLook], plan.restingChange};
            progress.finished = team.total(moved) == 0;
        }
    }
    return progress;
}

}  // namespace myofield::phasefield
