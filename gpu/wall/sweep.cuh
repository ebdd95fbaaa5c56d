#pragma once

#include "core/methods/wall/steps/wall_grid.hpp"
#include "gpu/wall/block_team.cuh"

// The wall's dynamic programme. A warp keeps three rows of the grid in registers. Moves along a row
// pass between its lanes, and moves across rows through shared memory.
namespace myofield::wall {

inline constexpr int sweepRows = 3;
inline constexpr int sweepLanes = 22;
inline constexpr int sweepWarps = (thicknesses + sweepRows - 1) / sweepRows;
/// With two infinite rows on either side.
inline constexpr int exchangeRows = sweepWarps * sweepRows + 4;

struct alignas(16) Exchange {
    std::array<float, exchangeRows * samples> cells;
};

class WallTeam : public BlockTeam {
public:
    Exchange& exchange;
    float* totals;  ///< in global memory, for every stage
};

template <int Count>
struct alignas(Count * sizeof(float)) Cells {
    float at[Count];
};

template <int Columns>
__device__ __forceinline__ void sweepColumns(const WallTeam& team, const WallGrid& grid) {
    constexpr int own = Columns / sweepLanes;
    constexpr bool twoBuffers = 2 * Columns <= samples;
    using Part = Cells<own>;
    const int lane = team.lane();
    const int firstRow = team.warp() * sweepRows;
    const bool busy = firstRow < grid.rows;
    const bool active = busy && lane < sweepLanes;
    const int firstColumn = active ? lane * own : 0;
    const float bend = grid.bend;
    const int rows = grid.rows;

    // Each lane works out the rows' costs on two rays.
    float rowCosts[sweepRows][2];
    Part tapered[sweepRows];
    for (int r = 0; r < sweepRows; ++r) {
        for (int half = 0; half < 2; ++half) {
            rowCosts[r][half] =
                firstRow + r < rows ? grid.rowCost(32 * half + lane, firstRow + r) : infinite;
        }
        for (float& cell : tapered[r].at) cell = active ? 0 : infinite;
    }
    int innerSamples[own + sweepRows - 1];
    for (int i = 0; i < own + sweepRows - 1; ++i) {
        innerSamples[i] = grid.innerSample(firstColumn + i, firstRow + sweepRows - 1);
    }
    const int outerSample = grid.first + firstColumn;
    Part* kept = reinterpret_cast<Part*>(team.totals) + firstRow * sweepLanes + lane;
    Part* exchange = reinterpret_cast<Part*>(&team.exchange) + firstRow * sweepLanes + lane;

#pragma unroll 2
    for (int stage = 0; stage < pathStages; ++stage, kept += rows * sweepLanes) {
        const int ray = rayOfStage(stage);
        Part* shared = exchange + (twoBuffers ? stage % 2 * exchangeRows * sweepLanes : 0);
        Part total[sweepRows + 4];
        if (busy) {
            for (int r = 0; r < sweepRows; ++r) {
                const float rowCost =
                    __shfl_sync(allLanes, ray < 32 ? rowCosts[r][0] : rowCosts[r][1], ray);
                float line[own + 4];
                for (int i = 0; i < 2; ++i) {
                    line[i] = __shfl_sync(allLanes, tapered[r].at[own - 2 + i], lane + 31);
                    line[own + 2 + i] = __shfl_sync(allLanes, tapered[r].at[i], lane + 1);
                }
                for (int c = 0; c < own; ++c) line[c + 2] = tapered[r].at[c];
                for (int c = 0; c < own; ++c) {
                    total[r + 2].at[c] = cheapestMove(line[c], line[c + 1], line[c + 2],
                                                      line[c + 3], line[c + 4], bend) +
                                         (grid.inner[ray][innerSamples[c + sweepRows - 1 - r]] +
                                          grid.outer[ray][outerSample + c] + rowCost);
                }
            }
        }
        if (!twoBuffers) __syncthreads();
        for (int r = 0; active && r < sweepRows; ++r) {
            shared[(r + 2) * sweepLanes] = total[r + 2];
            if (stage >= runUp && firstRow + r < rows) kept[r * sweepLanes] = total[r + 2];
        }
        __syncthreads();
        if (!active) continue;
        for (int i = 0; i < 2; ++i) {
            total[i] = shared[i * sweepLanes];
            total[sweepRows + 2 + i] = shared[(sweepRows + 2 + i) * sweepLanes];
        }
        for (int r = 0; r < sweepRows; ++r) {
            for (int c = 0; c < own; ++c) {
                tapered[r].at[c] =
                    cheapestMove(total[r].at[c], total[r + 1].at[c], total[r + 2].at[c],
                                 total[r + 3].at[c], total[r + 4].at[c], taperPrice);
            }
        }
    }
}

__device__ __forceinline__ Totals sweep(WallTeam& team, const WallGrid& grid) {
    team.table(exchangeRows, samples,
               [&](int row, int i) { team.exchange.cells[row * samples + i] = infinite; });
    team.together([&] {
        if (grid.columns == samples) {
            sweepColumns<samples>(team, grid);
        } else {
            sweepColumns<nearSamples>(team, grid);
        }
    });
    return {team.totals, grid.columns, grid.rows, grid.columns, grid.rows * grid.columns};
}

}  // namespace myofield::wall
