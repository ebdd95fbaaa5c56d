#include <cooperative_groups.h>

#include "gpu/phasefield/fronts.cuh"
#include "gpu/runtime/launch.cuh"
#include "gpu/runtime/reduce.cuh"

// One persistent kernel takes the active tiles of every problem through many rounds, and keeps the
// list of those tiles itself. A block loads a patch: its tile, with a halo as wide as a round has
// stages. So it needs nothing from other blocks until the round is over.
namespace myofield::gpu {
namespace {

using Sheet = TiledFronts::Sheet;

constexpr int tileSide = 40;
constexpr int halo = phasefield::maxStages;
constexpr int patchCells = (tileSide + 2 * halo) / cellSide;
constexpr int patchThreads = 320;           // the far corners of the halo never reach the tile
constexpr int seamStride = patchCells + 1;  // odd, so that a column of cells uses all the banks
using PatchSeams = Seams<float, seamStride*(patchCells + 2)>[2];

struct CellPlace {
    int x, y;
    int distance;  ///< in pixels, along the axes, to the tile
};

/// Threads take the cells nearest first, so that whole warps come to rest as the halo goes stale.
constexpr std::array<CellPlace, patchThreads> cellPlaces() {
    const auto gap = [](int cell) {
        return std::max(
            {0, halo - cell * cellSide - (cellSide - 1), cell * cellSide - (halo + tileSide - 1)});
    };
    std::array<CellPlace, patchThreads> places{};
    int next = 0;
    for (int distance = 0; next < patchThreads; ++distance) {
        for (int cell = 0; cell < patchCells * patchCells && next < patchThreads; ++cell) {
            const int x = cell % patchCells;
            const int y = cell / patchCells;
            if (gap(x) + gap(y) == distance) places[next++] = {x, y, distance};
        }
    }
    return places;
}
static_assert(cellPlaces().back().distance > halo);
__device__ const std::array<CellPlace, patchThreads> placeOfThread = cellPlaces();

enum Plane { EvenField, OddField, Edges, Forcing, Planes };

struct Tiling {
    Sheet* sheets;
    float* planes;  ///< round r reads field r % 2 and writes the other
    std::size_t planeSize;
    int tiles;
    int2* active;       ///< sheet and tile; round r reads half r % 2 and fills the other
    int* activeCounts;  ///< round r reads count r % 3, fills the next and clears the one after
    int* listedFor;     ///< the last round for which each tile was listed

    __device__ float* plane(int which, const Sheet& sheet) const {
        return planes + which * planeSize + sheet.origin;
    }
};

struct TileRounds {
    RoundSpan rounds;
    Tiling tiling;
};

struct Either {
    __device__ unsigned operator()(unsigned a, unsigned b) const { return a | b; }
};

/// Whole warps call it. A cell that moves wakes the tiles within a halo's width.
__device__ void wakeNeighbours(const Tiling& tiling, int2 item, int round, CellPlace place,
                               bool moving) {
    constexpr int reach = 2 * halo / cellSide;
    const unsigned row =
        0b010U | (place.x < reach ? 0b001U : 0) | (place.x >= patchCells - reach ? 0b100U : 0);
    const unsigned near =
        row << 3U | (place.y < reach ? row : 0) | (place.y >= patchCells - reach ? row << 6U : 0);
    const int lane = static_cast<int>(threadIdx.x % 32);
    if ((warpReduce(moving ? near : 0, Either()) >> lane & 1U) == 0) return;
    const Sheet& sheet = tiling.sheets[item.x];
    const int x = item.y % sheet.tilesAcross + lane % 3 - 1;
    const int y = item.y / sheet.tilesAcross + lane / 3 - 1;
    if (x < 0 || y < 0 || x >= sheet.tilesAcross || y >= sheet.tilesDown) return;
    const int tile = y * sheet.tilesAcross + x;
    if (atomicExch(tiling.listedFor + sheet.firstTile + tile, round) == round) return;
    const int position = atomicAdd(tiling.activeCounts + round % 3, 1);
    tiling.active[round % 2 * tiling.tiles + position] = {item.x, tile};
}

__device__ void loadRow(float* row, const float* from) {
    const Rim<float> values = *reinterpret_cast<const Rim<float>*>(from);
#pragma unroll
    for (int c = 0; c < cellSide; ++c) row[c] = values.of[c];
}

__device__ void advanceTile(const TileRounds& work, int index, int2 item, CellPlace place,
                            PatchSeams& seams) {
    const Tiling& tiling = work.tiling;
    Sheet& sheet = tiling.sheets[item.x];
    const int x = item.y % sheet.tilesAcross * tileSide + place.x * cellSide;
    const int y = item.y / sheet.tilesAcross * tileSide + place.y * cellSide;
    const phasefield::Schedule schedule = sheet.front.schedule;
    const phasefield::Round round = schedule.round(index);
    const std::size_t stride = sheet.stride;
    const std::size_t offset = y * stride + x;
    LegendreCell<true> cell{{x - halo, y - halo, sheet.front.columns, sheet.front.rows},
                            (place.y + 1) * seamStride + place.x,
                            seamStride,
                            place.distance};
#pragma unroll
    for (int r = 0; r <= cellSide; ++r) {
        const std::size_t row = offset + r * stride;
        loadRow(cell.edges[r], tiling.plane(Edges, sheet) + row);
        if (r == cellSide) break;
        cell.edges[r][cellSide] = tiling.plane(Edges, sheet)[row + cellSide];
        loadRow(cell.forcing[r], tiling.plane(Forcing, sheet) + row);
        loadRow(cell.u[r], tiling.plane(index % 2, sheet) + row);
    }
    // Other blocks may raise this meanwhile, but only if it is above the index already.
    if (sheet.roundsWanted <= index) return;

    cell.runRound(work.rounds.scheme, round, seams);
    if (__all_sync(0xFFFFFFFFU, place.distance > 0)) return;

    const float change = cell.change();
    const bool goesOn = schedule.goesOn(index + 1, round, change);
    float* next = tiling.plane(1 - index % 2, sheet) + offset;
#pragma unroll
    for (int r = 0; r < cellSide && place.distance == 0; ++r) {
        *reinterpret_cast<float4*>(next + r * stride) = {cell.u[r][0], cell.u[r][1], cell.u[r][2],
                                                         cell.u[r][3]};
    }
    if (threadIdx.x == 0) sheet.roundsDone = index + 1;
    if (goesOn) sheet.roundsWanted = index + 2;
    if (change >= phasefield::divergentChange) work.rounds.progress->diverged = 1;
    wakeNeighbours(tiling, item, index + 1, place,
                   index + 1 < schedule.rounds && change >= phasefield::stillChange);
}

__global__ void __launch_bounds__(patchThreads, 1)
    legendreTileKernel(const __grid_constant__ TileRounds work) {
    __shared__ PatchSeams seams;
    const Tiling& tiling = work.tiling;
    const CellPlace place = placeOfThread[threadIdx.x];
    for (int index = work.rounds.first; index < work.rounds.end; ++index) {
        const int2* active = tiling.active + index % 2 * tiling.tiles;
        int2 item = active[blockIdx.x];  // on its way while the count is
        const int count = index == 0 ? tiling.tiles : tiling.activeCounts[index % 3];
        if (count == 0) return;
        if (blockIdx.x == 0 && threadIdx.x == 0) tiling.activeCounts[(index + 2) % 3] = 0;
        for (int position = static_cast<int>(blockIdx.x); position < count;) {
            advanceTile(work, index, item, place, seams);
            position += static_cast<int>(gridDim.x);
            if (position >= count) break;
            item = active[position];
            __syncthreads();  // the seams may still be in use
        }
        cooperative_groups::this_grid().sync();
    }
}

/// Calls `work(i)` for each i below `count`, over the blocks that share a sheet.
template <class Work>
__device__ void forEachOfSheet(int count, Work work) {
    for (int i = blockIdx.y * blockDim.x + threadIdx.x; i < count; i += gridDim.y * blockDim.x) {
        work(i);
    }
}

__global__ void padKernel(Tiling tiling) {
    const Sheet sheet = tiling.sheets[blockIdx.x];
    const Front& front = sheet.front;
    forEachOfSheet(front.columns * front.rows, [&](int i) {
        const int x = i % front.columns;
        const int y = i / front.columns;
        const std::size_t to = static_cast<std::size_t>(y + halo) * sheet.stride + x + halo;
        tiling.plane(Edges, sheet)[to] = front.edges != nullptr ? front.edges[i] : 1;
        tiling.plane(Forcing, sheet)[to] = front.forcing[i];
        if (x == 0 || y == 0 || x + 1 == front.columns || y + 1 == front.rows) return;
        tiling.plane(EvenField, sheet)[to] = front.field[i];
    });
    forEachOfSheet(sheet.tilesAcross * sheet.tilesDown, [&](int tile) {
        tiling.active[sheet.firstTile + tile] = {static_cast<int>(blockIdx.x), tile};
    });
}

/// Problems end after different rounds, so in different planes.
__global__ void gatherKernel(Tiling tiling, FrontProgress* progress) {
    const Sheet sheet = tiling.sheets[blockIdx.x];
    const Front& front = sheet.front;
    const float* latest = tiling.plane(sheet.roundsDone % 2, sheet);
    forEachOfSheet(front.columns * front.rows, [&](int i) {
        const std::size_t y = i / front.columns + halo;
        front.field[i] = latest[y * sheet.stride + i % front.columns + halo];
    });
    if (blockIdx.y != 0 || threadIdx.x != 0) return;
    atomicMax(&progress->roundsDone, sheet.roundsDone);
    atomicMax(&progress->roundsWanted, sheet.roundsWanted);
}

}  // namespace

TiledFronts::TiledFronts(std::span<const Front> fronts) {
    std::vector<Sheet> sheets;
    for (const Front& front : fronts) {
        if (CropFronts::takes(front)) continue;
        const int across = static_cast<int>(blocksFor(front.columns, tileSide));
        const int down = static_cast<int>(blocksFor(front.rows, tileSide));
        const int stride = across * tileSide + 2 * halo;
        sheets.push_back({front, across, down, tiles_, stride, planeSize_});
        tiles_ += across * down;
        // The last cell reads g from a row further.
        planeSize_ += static_cast<std::size_t>(stride) * (down * tileSide + 2 * halo + 1);
    }
    if (sheets.empty()) return;
    sheets_ = DeviceBuffer<Sheet>(sheets);
    planes_ = DeviceBuffer<float>(Planes * planeSize_);
    active_ = DeviceBuffer<int2>(std::size_t{2} * tiles_);
    counters_ = DeviceBuffer<int>(3 + tiles_);
    planes_.zero();
    active_.zero();
    counters_.zero();
}

void TiledFronts::launch(const RoundSpan& rounds) {
    if (tiles_ == 0) return;
    static const int mostBlocks = residentBlocks(legendreTileKernel, patchThreads);
    const Tiling tiling{sheets_.data(), planes_.data(),   planeSize_,          tiles_,
                        active_.data(), counters_.data(), counters_.data() + 3};
    const dim3 overSheets(sheets_.size(), blocksFor(1024, sheets_.size()));
    if (rounds.first == 0) padKernel<<<overSheets, 256>>>(tiling);
    launchCooperative(legendreTileKernel, std::min(tiles_, mostBlocks), patchThreads, 0,
                      TileRounds{rounds, tiling}, "evolving the phase field");
    gatherKernel<<<overSheets, 256>>>(tiling, rounds.progress);
    checkLaunch("gathering the fields");
}

}  // namespace myofield::gpu
