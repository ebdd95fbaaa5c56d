#pragma once

#include "core/methods/wall/steps/team.hpp"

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

    MYOFIELD_HD bool contains(int x, int y) const {
        return x >= 0 && x < columns && y >= 0 && y < rows;
    }
};

using Path = std::array<PixelIndex, rays>;

template <class Team>
MYOFIELD_HD PixelIndex cheapestEnd(Team& team, const Totals& totals) {
    const int lastStage = (pathStages - 1) * totals.stagePitch;
    const int end = team.cheapest((totals.rows - 1) * totals.rowPitch + totals.columns,
                                  [&](int i) { return totals.data[lastStage + i]; });
    return {end % totals.rowPitch, end / totals.rowPitch};
}

/// The cell of `stage` from which `cell` of the next is cheapest to reach, if a move of at most
/// ReachX and ReachY cells costs `price(dx, dy)`. Each back end has a `walkBack` that repeats it.
template <int ReachX, int ReachY, class Price>
MYOFIELD_HD PixelIndex cheapestWayInto(const Totals& totals, int stage, PixelIndex cell,
                                       Price price) {
    constexpr int across = 2 * ReachX + 1;
    constexpr int moves = across * (2 * ReachY + 1);
    // A move from beyond the grid becomes a dearer one from its edge, which needs no branch.
    const auto reached = [&](int move) {
        return PixelIndex{
            std::min(std::max(cell.x + move % across - ReachX, 0), totals.columns - 1),
            std::min(std::max(cell.y + move / across - ReachY, 0), totals.rows - 1)};
    };
    const int first = stage * totals.stagePitch;
    int best = moves / 2;
    float least = infinite;
    MYOFIELD_UNROLL
    for (int move = 0; move < moves; ++move) {
        const PixelIndex from = reached(move);
        const float total = totals.data[first + from.y * totals.rowPitch + from.x] +
                            price(move % across - ReachX, move / across - ReachY);
        best = total < least ? move : best;
        least = lesser(total, least);
    }
    return reached(best);
}

}  // namespace myofield::wall
