#pragma once

#include "core/compute/linear/sparse_kernels.hpp"
#include "core/methods/phasefield/implicit_stencil.hpp"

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
    double largestEdge = 1;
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
    enum Double { History = 0, RightSide = 3, LastLook, PlainBasis };
    enum Single { Edges, InverseDiagonal, FusedBasis };

    AllenCahn<double> equation;
    solve::GmresOptions options;
    StepPlan plan;
    int columns, rows;
    const float* forcing;
    solve::Vectors<double> doubles;
    solve::Vectors<float> singles;

    Scheme(int imageColumns, int imageRows, const float* forcingImage, const StepPlan& steps,
           const Evolution& evolution)
        : equation(evolution),
          options(evolution.gmres),
          plan(steps),
          columns(imageColumns),
          rows(imageRows),
          forcing(forcingImage) {}

    std::size_t doublesNeeded() const {
        return room(PlainBasis + (plain() ? solve::plainVectors : 0));
    }
    std::size_t singlesNeeded() const {
        return room(FusedBasis + (plain() ? 0 : solve::fusedVectors));
    }
    /// In zeroed memory of those sizes.
    void place(double* forDoubles, float* forSingles) {
        doubles = {forDoubles + room(0), stride()};
        singles = {forSingles + room(0), stride()};
    }

    /// Fills in one pixel before the first step. `edges` is null if g is 1 throughout.
    MYOFIELD_HD void setUp(int x, int y, const float* start, const float* edges) const {
        const int i = y * columns + x;
        const auto g = [&](int offset) { return edges != nullptr ? edges[i + offset] : 1; };
        singles[Edges][i] = g(0);
        if (x == 0 || y == 0 || x + 1 == columns || y + 1 == rows) return;
        field(0)[i] = doubles[LastLook][i] = start[i];
        singles[InverseDiagonal][i] =
            1 / static_cast<float>(stencil<true>().diagonal(g(0), g(1), g(columns)));
    }

    MYOFIELD_HD double* field(long step) const { return doubles[static_cast<int>(step % 3)]; }

    template <bool hasEdges>
    MYOFIELD_HD ImplicitStencil<hasEdges> stencil() const {
        const double alongX = plan.tau * equation.overStepX2;
        const double alongY = plan.tau * equation.overStepY2;
        const double others = 2 * plan.largestEdge * (alongX + alongY);
        return {
            columns * rows,          columns, alongX, alongY, others / (1 + others), singles[Edges],
            singles[InverseDiagonal]};
    }

private:
    bool plain() const { return options.variant == solve::GmresVariant::Plain; }
    /// A spare row lies on either side of each vector, for the stencil to read.
    std::size_t stride() const {
        return solve::alignedLength(std::size_t{1} * columns * (rows + 1));
    }
    std::size_t room(int vectors) const {
        return solve::alignedLength(columns) + vectors * stride();
    }
};

/// Sets up one row of a step's system: its right side, and the first guess at its solution.
struct PrepareStep {
    MYOFIELD_HD PrepareStep(const Scheme& scheme, long step)
        : equation(scheme.equation),
          tau(scheme.plan.tau),
          columns(scheme.columns),
          edges(scheme.singles[Scheme::Edges]),
          inverseDiagonal(scheme.singles[Scheme::InverseDiagonal]),
          forcing(scheme.forcing),
          u(scheme.field(step)),
          previous(scheme.field(step + 2)),
          next(scheme.field(step + 1)),
          b(scheme.doubles[Scheme::RightSide]) {
        if (scheme.options.variant == solve::GmresVariant::Plain) return;
        // The warm start extends the parabola through the last three steps. A start with sharp
        // edges is no guide, so the first steps use fewer.
        weights[0] = step < 2 ? 1 : (step < 4 ? 2 : 3);
        weights[1] = step < 2 ? 0 : (step < 4 ? -1 : -3);
        weights[2] = step < 4 ? 0 : 1;
    }

    struct Inputs {
        Neighbourhood<double> around;
        double previous, oldest;
        float forcing;
    };

    MYOFIELD_HD Inputs read(int i) const {
        return {{u[i], u[i - 1], 0, u[i - columns], 0}, previous[i], next[i], forcing[i]};
    }

    MYOFIELD_HD void write(int i, const Inputs& in, float edge, bool inner) const {
        const double right = in.around.centre + tau * edge * equation.source(in.around, in.forcing);
        b[i] = inner ? right : 0;
        next[i] = weights[0] * in.around.centre + weights[1] * in.previous + weights[2] * in.oldest;
    }

    MYOFIELD_HD void operator()(int i) const {
        write(i, read(i), edges[i], inverseDiagonal[i] > 0);
    }

    AllenCahn<double> equation;
    double tau;
    int columns;
    const float* edges;
    const float* inverseDiagonal;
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
        progress.latest = gmres(basis, scheme.doubles[Scheme::RightSide], next, scheme.options);
        progress.iterations += progress.latest.iterations;
        if (!progress.latest.converged) break;
        progress.finished = ++progress.steps == plan.steps;
        if (plan.steps == 0 && progress.steps % plan.stepsPerLook == 0) {
            const CountMoved moved{next, scheme.doubles[Scheme::LastLook], plan.restingChange};
            progress.finished = team.total(moved) == 0;
        }
    }
    return progress;
}

}  // namespace myofield::phasefield
