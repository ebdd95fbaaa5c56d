#pragma once

#include "core/motion/solver/batch.hpp"
#include "core/motion/solver/fold_barrier.hpp"

// One pair's work on its lattice, done by a Team: a CPU thread or several, or a GPU block or grid.
//
//     team.forEach(n, f)   calls f(i) below n, and returns when all calls have
//     team.sum(n, f)       the same, giving every member the sum of the results
//     team.sumRows(n, f)   the same, for calls that hold loops of their own
//     team.largest(n, f)   the greatest result, or 0
//     team.leads()         true for one member
//     Team::Lanes          a float or a vector of `lanes`, with lanesAt(), store() and total()
namespace myofield::motion {

/// The rows of y = (A + shift I) x from k on that fill one `Lanes`. With `Coupled`, A has a plane
/// for each pair of components; otherwise it is the penalty, whose one plane ties each component to
/// its nearest neighbours. Returns those rows' part of x'y.
template <int Components, bool Coupled, class Team>
MYOFIELD_HD float multiplyRows(const MatrixShape& shape, const StencilEntry* stencil,
                               const float* matrix, float shift, const float* x, float* y, int k) {
    using Lanes = typename Team::Lanes;
    Lanes sums[Components][Components];
    for (int i = 0; i < Components * Components; ++i)
        sums[i / Components][i % Components] = Lanes{};
    const std::size_t planeSize = shape.planeSize();
    const int neighbours = Coupled ? shape.neighbours : 1 + 2 * Components;
#ifdef __CUDA_ARCH__
#pragma unroll(Components == 1 ? 11 : 5)
#endif
    for (int n = 0; n < neighbours; ++n) {
        const StencilEntry neighbour = stencil[n];
        const float* entry = matrix + neighbour.stored + k;
        const float* partner = x + neighbour.partner + k;
        for (int a = 0; a < Components; ++a) {
            for (int b = 0; b < Components; ++b) {
                if (!Coupled && a != b) continue;
                sums[a][b] += *Team::lanesAt(entry + (Coupled ? pairIndex(a, b) * planeSize : 0)) *
                              *Team::lanesAt(partner + b * shape.pitch);
            }
        }
    }
    Lanes dot{};
    for (int a = 0; a < Components; ++a) {
        const Lanes own = *Team::lanesAt(x + a * shape.pitch + k);
        Lanes value = shift * own;
        for (int b = 0; b < Components; ++b) value += sums[a][b];
        Team::store(y + a * shape.pitch + k, value);
        dot += own * value;
    }
    return Team::total(dot);
}

/// Judges each trial and finds the next, for one pair at one level.
template <int Components>
struct LatticeStep {
    BatchView batch;
    MatrixShape shape;
    KeptLayout kept;
    ScratchLayout scratch;
    StepRule rule;
    Extent grid;
    int axes = 2;
    bool hasPrior = false;
    int step = 0;
    bool first = false;  ///< of its level
    bool last = false;

    /// y = (A + shift I) x; returns x'y. Rows past the last node come out as zero.
    template <bool Coupled, class Team>
    MYOFIELD_HD float multiply(Team& team, const float* matrix, float shift, const float* x,
                               float* y) const {
        const StencilEntry* stencil = batch.stencil + shape.firstNeighbour;
        return team.sumRows((shape.nodes + Team::lanes - 1) / Team::lanes, [=, this](int rows) {
            return multiplyRows<Components, Coupled, Team>(shape, stencil, matrix, shift, x, y,
                                                           rows * Team::lanes);
        });
    }

    /// e'Re for e = trial - prior, leaving Re in `product`.
    template <class Team>
    MYOFIELD_HD float penaltyOfTrial(Team& team, float* arrays) const {
        if (shape.firstPenalty < 0) return 0;
        const float* offset = arrays + kept.trial;
        if (hasPrior) {
            float* difference = arrays + kept.direction;
            for (int c = 0; c < Components; ++c) {
                const float* prior = arrays + kept.prior + c * shape.nodes;
                const int start = c * shape.pitch;
                team.forEach(shape.nodes,
                             [=](int k) { difference[start + k] = offset[start + k] - prior[k]; });
            }
            offset = difference;
        }
        return multiply<false>(team, batch.penalties + shape.firstPenalty, 0, offset,
                               arrays + kept.product);
    }

    /// The trial's cost at the fold barrier, leaving the shortfalls in `residual`.
    template <class Team>
    MYOFIELD_HD float barrierOfTrial(Team& team, float* arrays) const {
        float sum = 0;
        if constexpr (Components > 1) {
            if (shape.firstPenalty < 0) return 0;
            const FoldBarrier<Components> barrier{shape, arrays + kept.trial};
            const float* exists = batch.penalties + shape.firstSimplex;
            float* shortfalls = arrays + kept.residual;
            sum = team.sum(shape.nodes, [=](int k) {
                const int other = barrier.shape.pitch + k;
                const float ahead = exists[k] * barrier.shortfall(k, 0);
                const float behind = exists[other] * barrier.shortfall(k, 1);
                shortfalls[k] = ahead;
                shortfalls[other] = behind;
                return ahead * ahead + behind * behind;
            });
        }
        return shape.barrierWeight * sum;
    }

    template <class Team>
    MYOFIELD_HD void addBarrier(Team& team, float* arrays) const {
        if constexpr (Components > 1) {
            const FoldBarrier<Components> barrier{shape, arrays + kept.best};
            team.forEach(shape.nodes, [=, this](int k) {
                barrier.addTo(k, arrays + kept.residual, arrays + kept.gradient,
                              arrays + kept.matrix);
            });
        }
    }

    /// Keeps the trial if it lowers the cost, and adjusts the damping by Nielsen's rule.
    template <class Team>
    MYOFIELD_HD void judge(Team& team, int pair) const {
        PairState state = batch.states[pair];
        float* arrays = batch.kept(pair);
        const float* rowCosts = batch.scratch(pair) + scratch.costs;
        const float data =
            team.sum(grid.rows * grid.slices, [=](int row) { return rowCosts[row]; });
        const float barrier = barrierOfTrial(team, arrays);
        const float cost = data + barrier + penaltyOfTrial(team, arrays);
        const float gain = state.cost - cost;
        const bool accepted = first || gain > 0;  // never for a NaN
        bool settled = false;
        if (accepted) {
            float* best = arrays + kept.best;
            float* gradient = arrays + kept.gradient;
            const float* trial = arrays + kept.trial;
            const float* penaltyGradient = arrays + kept.product;
            const bool penalised = shape.firstPenalty >= 0;
            team.forEach(shape.vectorSize(), [=](int i) {
                best[i] = trial[i];
                gradient[i] = penalised ? penaltyGradient[i] : 0;
            });
            if (!first) {
                const float excess = 2 * fminf(gain / state.predicted, 1) - 1;
                state.damping *= fmaxf(1.0F / 3, 1 - excess * excess * excess);
                settled = gain < rule.tolerance * state.cost;
            }
            state.cost = cost;
            state.squeezed = barrier > 0;
            state.meanCost = data / static_cast<float>(grid.size());
            state.growth = 2;
        } else {
            state.damping = fminf(state.damping * state.growth, 1e20F);
            state.growth = fminf(2 * state.growth, 1e3F);
            settled = state.predicted < rule.tolerance * state.cost;
        }
        state.active = !(settled || last || state.cost == 0);
        state.moved = state.active && accepted;
        if (team.leads()) {
            batch.states[pair] = state;
            batch.costs[pair * batch.steps + step] = state.meanCost;
        }
    }

    /// Solves (J'J + R + damping I) h = -gradient by conjugate gradients with the Jacobi
    /// preconditioner, and returns the gain that the linear model predicts.
    template <class Team>
    MYOFIELD_HD float solve(Team& team, float* arrays, float damping) const {
        const float* matrix = arrays + kept.matrix;
        const float* gradient = arrays + kept.gradient;
        float* h = arrays + kept.step;
        float* residual = arrays + kept.residual;
        float* direction = arrays + kept.direction;
        float* product = arrays + kept.product;
        float* inverse = arrays + kept.inverseDiagonal;
        const int size = shape.vectorSize();

        float alignment = 0;
        for (int c = 0; c < Components; ++c) {
            const float* diagonal = matrix + pairIndex(c, c) * shape.planeSize();
            const int start = c * shape.pitch;
            alignment += team.sum(shape.nodes, [=](int k) {
                const int i = start + k;
                inverse[i] = 1 / fmaxf(diagonal[k] + damping, 1e-20F);
                h[i] = 0;
                residual[i] = -gradient[i];
                direction[i] = -gradient[i] * inverse[i];
                return residual[i] * direction[i];
            });
        }
        const float enough = alignment * rule.cgTolerance * rule.cgTolerance;
        for (int iteration = 0; iteration < rule.cgIterations && alignment > enough; ++iteration) {
            const float curvature = multiply<true>(team, matrix, damping, direction, product);
            if (!(curvature > 0)) break;
            const float length = alignment / curvature;
            const float next = team.sum(size, [=](int i) {
                h[i] += length * direction[i];
                residual[i] -= length * product[i];
                return residual[i] * residual[i] * inverse[i];
            });
            const float turn = next / alignment;
            team.forEach(size, [=](int i) {
                direction[i] = residual[i] * inverse[i] + turn * direction[i];
            });
            alignment = next;
        }
        return team.sum(size, [=](int i) { return h[i] * (damping * h[i] - gradient[i]); });
    }

    /// Sets the next trial in the pair's kept `arrays`. After a refusal Gauss-Newton, which has no
    /// damping, halves its step.
    template <class Team>
    MYOFIELD_HD void propose(Team& team, int pair, float* arrays) const {
        PairState state = batch.states[pair];
        if (state.moved != 0) {
            if (state.squeezed != 0) addBarrier(team, arrays);
            // A potential's gradient has a part from each axis.
            const float* gathered = batch.scratch(pair) + scratch.gathered;
            for (int a = 0; a < axes; ++a) {
                float* gradient = arrays + kept.gradient + a % Components * shape.pitch;
                const float* part = gathered + a * shape.nodes;
                team.forEach(shape.nodes, [=](int k) { gradient[k] += part[k]; });
            }
        }
        if (first && rule.damped) {
            const float* diagonal = arrays + kept.matrix;
            state.damping =
                rule.firstDamping * team.largest(shape.nodes, [=](int k) { return diagonal[k]; });
        }
        const bool halving = !rule.damped && state.moved == 0;
        state.predicted = halving ? state.predicted / 2 : solve(team, arrays, state.damping);
        const float share = halving ? 0.5F : 1;
        float* h = arrays + kept.step;
        float* trial = arrays + kept.trial;
        const float* best = arrays + kept.best;
        team.forEach(shape.vectorSize(), [=](int i) {
            h[i] *= share;
            trial[i] = best[i] + h[i];
        });
        if (team.leads()) batch.states[pair] = state;
    }
};

}  // namespace myofield::motion
