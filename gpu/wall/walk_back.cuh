#pragma once

#include "core/methods/wall/steps/closed_path.hpp"
#include "gpu/wall/block_team.cuh"

namespace myofield::wall {

/// Where the path may be after each of a few more moves. A thread looks after each of these cells.
template <int ReachX, int ReachY>
struct Cone {
    __device__ static constexpr int across(int moves) { return 2 * ReachX * moves + 1; }
    __device__ static constexpr int cells(int moves) {
        return across(moves) * (2 * ReachY * moves + 1);
    }
    __device__ static constexpr int depth() {
        int moves = 0;
        for (int threads = 0; threads + cells(moves) <= blockThreads; ++moves)
            threads += cells(moves);
        return moves;
    }
};

/// As on the host. One stage at a time would wait for memory at each, so the block works out the
/// way into every cell that the next few stages can reach, and one thread then follows these ways.
template <int ReachX, int ReachY, class Price>
__device__ __forceinline__ void walkBack(BlockTeam& team, const Totals& totals, Price price,
                                         Path& path) {
    using Reach = Cone<ReachX, ReachY>;
    constexpr int depth = Reach::depth();
    int ownMoves = 0;
    int place = team.member();
    while (ownMoves < depth && place >= Reach::cells(ownMoves)) place -= Reach::cells(ownMoves++);
    const PixelIndex offset{place % Reach::across(ownMoves) - ReachX * ownMoves,
                            place / Reach::across(ownMoves) - ReachY * ownMoves};
    // The thread of the cell one move on, if that move is none.
    const int ahead = team.member() - place + Reach::cells(ownMoves) +
                      (offset.y + ReachY * (ownMoves + 1)) * Reach::across(ownMoves + 1) +
                      offset.x + ReachX * (ownMoves + 1);
    TeamMemory& shared = team.memory;

    PixelIndex apex = cheapestEnd(team, totals);
    for (int stage = pathStages - 2; stage >= runUp; stage -= depth) {
        const PixelIndex cell{apex.x + offset.x, apex.y + offset.y};
        if (ownMoves < depth && stage - ownMoves >= runUp && totals.contains(cell.x, cell.y)) {
            const PixelIndex from =
                cheapestWayInto<ReachX, ReachY>(totals, stage - ownMoves, cell, price);
            const int next =
                ahead + (from.y - cell.y) * Reach::across(ownMoves + 1) + from.x - cell.x;
            shared.ways[team.member()] = {static_cast<short>(next),
                                          static_cast<unsigned char>(from.x),
                                          static_cast<unsigned char>(from.y)};
        }
        __syncthreads();
        if (team.member() == 0) {
            TeamMemory::Way way{};
#pragma unroll
            for (int moves = 0; moves < depth; ++moves) {
                const int reached = stage - moves;
                if (reached < runUp) break;
                way = shared.ways[way.next];
                if (reached < runUp + rays) path[reached - runUp] = {way.x, way.y};
            }
            shared.apex = {way.x, way.y};
        }
        __syncthreads();
        apex = shared.apex;
    }
}

}  // namespace myofield::wall
