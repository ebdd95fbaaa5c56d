#pragma once

#include "core/base/vectorised.hpp"
#include "core/methods/wall/steps/closed_path.hpp"

namespace myofield::wall {

extern const Waves hostWaves;

/// One CPU thread as a team. Use it inside vectorised().
class HostTeam {
public:
    Scratch scratch;

    static const Waves& waves() { return hostWaves; }

    template <class Work>
    static void once(Work work) {
        work();
    }

    /// `work(i)` for each i below `count`, in any order.
    template <class Work>
    static void each(int count, Work work) {
#pragma omp simd
        for (int i = 0; i < count; ++i) work(i);
    }

    /// `work(row, column)` in any order.
    template <class Work>
    static void table(int rows, int columns, Work work) {
        for (int row = 0; row < rows; ++row) each(columns, [&](int column) { work(row, column); });
    }

    /// `work(step, ray, state)` for each ray's steps in order. Its state starts as zeros.
    template <int Count, class Work>
    static void scan(int steps, Work work) {
        std::array<PerRay, Count> states{};
        table(steps, rays, [&](int step, int ray) {
            std::array<float, Count> state;
            for (int i = 0; i < Count; ++i) state[i] = states[i][ray];
            work(step, ray, state);
            for (int i = 0; i < Count; ++i) states[i][ray] = state[i];
        });
    }

    /// For each ray, the largest `rule(i, ray)` with i below `count`.
    template <class Rule>
    static void largest(int count, PerRay& into, Rule rule) {
        PerRay most;
        most.fill(-infinite);
        table(count, rays, [&](int i, int ray) { most[ray] = greater(rule(i, ray), most[ray]); });
        into = most;
    }

    /// Sets scratch.sums[i] to the sum of `rule(i, ray)`, added by halves as a GPU's warp does.
    template <class Rule>
    void sums(int count, Rule rule) {
        for (int i = 0; i < count; ++i) {
            PerRay terms;
            each(rays, [&](int ray) { terms[ray] = rule(i, ray); });
#pragma GCC unroll 6
            for (int half = rays / 2; half > 0; half /= 2) {
                for (int ray = 0; ray < half; ++ray) terms[ray] += terms[ray + half];
            }
            scratch.sums[i] = terms[0];
        }
    }

    /// Of the first rows of scratch.list, as quantileOver says.
    float quantile(int rows, double share) const;

    /// `work(step, i)` for each i below `count`, one step after another.
    template <class Work>
    static void inTurn(int steps, int count, Work work) {
        table(steps, count, work);
    }

    /// The first i below `count` with the least `price(i)`.
    template <class Price>
    static int cheapest(int count, Price price) {
        int best = 0;
        float least = infinite;
        for (int i = 0; i < count; ++i) {
            const float own = price(i);
            best = own < least ? i : best;
            least = lesser(own, least);
        }
        return best;
    }
};

/// Follows the totals back from the cheapest last cell.
template <int ReachX, int ReachY, class Price>
void walkBack(HostTeam& team, const Totals& totals, Price price, Path& path) {
    PixelIndex cell = cheapestEnd(team, totals);
    for (int stage = pathStages - 2; stage >= runUp; --stage) {
        cell = cheapestWayInto<ReachX, ReachY>(totals, stage, cell, price);
        if (stage < runUp + rays) path[stage - runUp] = cell;
    }
}

/// `work(team)`, vectorised.
template <class Work>
void withHostTeam(Work work) {
    vectorised([&] {
        HostTeam team;
        work(team);
    });
}

}  // namespace myofield::wall
