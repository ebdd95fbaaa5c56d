#pragma once

#include "core/methods/motion/solver/batch.hpp"
#include "core/methods/motion/solver/fold_barrier.hpp"

// One pair's work on its lattice, done by a Team: a CPU thread or several, or a GPU block or grid.
//
//     team.forEach(n, f)   calls f(i) below n, and returns when all calls have
//     team.sum(n, f)       the same, giving every member the sum of the results
//     team.sumRows(n, f)   the same, for calls that hold loops of their own
//     team.largest(n, f)   the greatest result, or 0
//     team.leads()         true for one member
//     Team::Lanes          a float or a vector of `lanes`, with lanesAt(), store() and total()
//     team.multiply(shift, x, y)   only in a team that holds the matrix itself
namespace myofield::motion {

/// The rows of y = (A + shift I) x from k on that fill one `Lanes`. With `Coupled`, A has a plane
/// for each pair of components; otherwise it is the penalty, whose one plane ties each component to
/// its nearest neighbours. Returns those rows' part of x'y.
template <int Components, bool Coupled, class Team>
MYOFIELD_HD float multiplyRows(const MatrixShape& shape, const StencilEntry* stencil,
                               const float* matrix, float shift, const float* x, float* y, int k) {
    using Lanes = typename Team::Lanes;
    // A sum waits for its last term, so a lone component takes its neighbours in several.
    constexpr int chains = Components == 1 ? 4 : Components;
    Lanes sums[Components][chains];
    for (int i = 0; i < Components * chains; ++i) sums[i / chains][i % chains] = Lanes{};
    const std::size_t planeSize = shape.planeSize();
    const auto add = [&](int n, int chain) {
        const StencilEntry neighbour = stencil[n];
        const float* entry = matrix + neighbour.stored + k;
        const float* partner = x + neighbour.partner + k;
        for (int a = 0; a < Components; ++a) {
            for (int b = 0; b < Components; ++b) {
                if (!Coupled && a != b) continue;
                sums[a][b + chain] +=
                    *Team::lanesAt(entry + (Coupled ? pairIndex(a, b) * planeSize : 0)) *
                    *Team::lanesAt(partner + b * shape.pitch);
            }
        }
    };
    const int neighbours = Coupled ? shape.neighbours : 1 + 2 * Components;
    int n = 0;
    if constexpr (Components == 1) {
        for (; n + chains <= neighbours; n += chains) {
            for (int chain = 0; chain < chains; ++chain) add(n + chain, chain);
        }
    }
#ifdef __CUDA_ARCH__
#pragma unroll 5
#endif
    for (; n < neighbours; ++n) add(n, 0);
    Lanes dot{};
    for (int a = 0; a < Components; ++a) {
        const Lanes own = *Team::lanesAt(x + a * shape.pitch + k);
        Lanes value = shift * own;
        for (int chain = 0; chain < chains; ++chain) value += sums[a][chain];
        Team::store(y + a * shape.pitch + k, value);
        dot += own * value;
    }
    return Team::total(dot);
}

/// Where conjugate gradients work. Each has the zeros of a kept vector around it.
struct CgVectors {
    float* step;
    float* residual;
    float* direction;
    float* product;
    float* inverseDiagonal;
};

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
        if constexpr (Coupled && requires { team.multiply(shift, x, y); }) {
            return team.multiply(shift, x, y);
        } else {
            const StencilEntry* stencil = batch.stencil + shape.firstNeighbour;
            return team.sumRows((shape.nodes + Team::lanes - 1) / Team::lanes, [=, this](int rows) {
                return multiplyRows<Components, Coupled, Team>(shape, stencil, matrix, shift, x, y,
                                                               rows * Team::lanes);
            });
        }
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
    MYOFIELD_HD float solve(Team& team, const float* arrays, const CgVectors& vectors,
                            float damping) const {
        const float* matrix = arrays + kept.matrix;
        const float* gradient = arrays + kept.gradient;
        float* h = vectors.step;
        float* residual = vectors.residual;
        float* direction = vectors.direction;
        float* product = vectors.product;
        float* inverse = vectors.inverseDiagonal;
        const int size = shape.vectorSize();

        float alignment = 0;
        for (int c = 0; c < Components; ++c) {
            const float* diagonal = matrix + pairIndex(c, c) * shape.planeSize();
            const int start = c * shape.pitch;
            alignment += team.sum(shape.nodes, [=](int k) {
                const int i = start + k;
                const float damped = diagonal[k] + damping;
                const float scale =
                    1 / (damped > 1e-20F ? damped : 1e-20F);  // fmaxf is not vectorised
                const float descent = -gradient[i];
                inverse[i] = scale;
                h[i] = 0;
                residual[i] = descent;
                direction[i] = descent * scale;
                return descent * descent * scale;
            });
        }
        const float enough = alignment * rule.cgTolerance * rule.cgTolerance;
        for (int iteration = 0; iteration < rule.cgIterations && alignment > enough; ++iteration) {
            const float curvature = multiply<true>(team, matrix, damping, direction, product);
            if (!(curvature > 0)) break;
            const float length = alignment / curvature;
            const float next = team.sum(size, [=](int i) {
                const float left = residual[i] - length * product[i];
                const float weighted = left * left * inverse[i];
                h[i] += length * direction[i];
                residual[i] = left;
                return weighted;
            });
            const float turn = next / alignment;
            team.forEach(size, [=](int i) {
                direction[i] = residual[i] * inverse[i] + turn * direction[i];
            });
            alignment = next;
        }
        return team.sum(size, [=](int i) { return h[i] * (damping * h[i] - gradient[i]); });
    }

    /// Adds the pixels' gradient and the fold barrier to what judge() and assembly left.
    template <class Team>
    MYOFIELD_HD void completeEquations(Team& team, int pair) const {
        const PairState state = batch.states[pair];
        if (state.moved == 0) return;
        float* arrays = batch.kept(pair);
        if (state.squeezed != 0) addBarrier(team, arrays);
        // A potential's gradient has a part from each axis.
        const float* gathered = batch.scratch(pair) + scratch.gathered;
        float* gradient = arrays + kept.gradient;
        const int pitch = shape.pitch;
        const int nodes = shape.nodes;
        for (int axis = 0; axis < axes; axis += Components) {
            team.forEach(nodes, [=](int k) {
                for (int c = 0; c < Components; ++c)
                    gradient[c * pitch + k] += gathered[(axis + c) * nodes + k];
            });
        }
    }

    /// Sets the next trial. After a refusal Gauss-Newton, which has no damping, halves its step.
    template <class Team>
    MYOFIELD_HD void findTrial(Team& team, int pair, const CgVectors& vectors) const {
        PairState state = batch.states[pair];
        float* arrays = batch.kept(pair);
        if (first && rule.damped) {
            const float* diagonal = arrays + kept.matrix;
            state.damping =
                rule.firstDamping * team.largest(shape.nodes, [=](int k) { return diagonal[k]; });
        }
        const bool halving = !rule.damped && state.moved == 0;
        state.predicted =
            halving ? state.predicted / 2 : solve(team, arrays, vectors, state.damping);
        const float share = halving ? 0.5F : 1;
        float* h = arrays + kept.step;
        float* trial = arrays + kept.trial;
        const float* best = arrays + kept.best;
        const float* found = halving ? h : vectors.step;
        team.forEach(shape.vectorSize(), [=](int i) {
            const float taken = share * found[i];
            trial[i] = best[i] + taken;
            h[i] = taken;
        });
        if (team.leads()) batch.states[pair] = state;
    }

    /// Both, in the pair's kept arrays.
    template <class Team>
    MYOFIELD_HD void propose(Team& team, int pair) const {
        completeEquations(team, pair);
        float* arrays = batch.kept(pair);
        findTrial(team, pair,
                  {arrays + kept.step, arrays + kept.residual, arrays + kept.direction,
                   arrays + kept.product, arrays + kept.inverseDiagonal});
    }
};

}  // namespace myofield::motion
