#pragma once

#include "core/wall/steps/team.hpp"

// The cheapest path once around, by dynamic programming over a grid of cells on each ray. It closes
// because it starts and ends with a run-up over the far side of the seam.
namespace myofield::wall {

inline constexpr int runUp = rays / 4;
inline constexpr int pathStages = rays + 2 * runUp;

MYOFIELD_HD int rayOfStage(int stage) {
    return (stage - runUp) & (rays - 1);
}

/// The cost of the cheapest way into each cell, at each stage from the end of the first run-up.
struct Totals {
    const float* data;  ///< at stage 0
    int columns;
    int rows;
    int rowPitch;  ///< what lies between two rows is infinite
    int stagePitch;
};

using Path = std::array<PixelIndex, rays>;

/// Follows the totals back from the cheapest last cell. A move of at most ReachX and ReachY cells
/// costs `price(dx, dy)`.
template <int ReachX, int ReachY, class Team, class Price>
MYOFIELD_HD void walkBack(Team& team, const Totals& totals, Price price, Path& path) {
    constexpr int across = 2 * ReachX + 1;
    team.fewOnly([&] {
        const int lastStage = (pathStages - 1) * totals.stagePitch;
        const int end = team.cheapest((totals.rows - 1) * totals.rowPitch + totals.columns,
                                      [&](int i) { return totals.data[lastStage + i]; });
        int x = end % totals.rowPitch;
        int y = end / totals.rowPitch;
        for (int stage = pathStages - 2; stage >= runUp; --stage) {
            const int move = team.cheapest(across * (2 * ReachY + 1), [&](int i) {
                const int dx = i % across - ReachX;
                const int dy = i / across - ReachY;
                if (x + dx < 0 || x + dx >= totals.columns || y + dy < 0 || y + dy >= totals.rows)
                    return infinite;
                return totals
                           .data[stage * totals.stagePitch + (y + dy) * totals.rowPitch + x + dx] +
                       price(dx, dy);
            });
            // Costs that overflow leave no cheapest move.
            x = std::clamp(x + move % across - ReachX, 0, totals.columns - 1);
            y = std::clamp(y + move / across - ReachY, 0, totals.rows - 1);
            if (stage < runUp + rays && team.leads()) path[stage - runUp] = {x, y};
        }
    });
}

}  // namespace myofield::wall
