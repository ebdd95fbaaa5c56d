#include <cooperative_groups.h>

#include <climits>

#include "gpu/phasefield/integrators.cuh"
#include "gpu/phasefield/legendre_patch.cuh"
#include "gpu/runtime/launch.cuh"
#include "gpu/runtime/memory.cuh"

// The default form: one persistent kernel takes the active tiles of every problem through many
// rounds, and keeps the list of those tiles itself.
namespace myofield::gpu {
namespace {

using namespace phasefield;

/// One problem's place in the batch's arrays, and how far it has come.
struct Sheet {
    Schedule schedule;
    int columns, rows, tilesAcross, tilesDown;
    int firstTile;
    std::size_t firstPixel;
    int roundsDone = 0;
    int roundsWanted = 1;
};

struct Progress {
    /// Round r reads count r % 3, fills the next and clears the one after.
    int activeCounts[3];
    int roundsDone;
    int diverged;
};

struct Rounds {
    AllenCahn<float> equation;
    std::array<LegendreStage, maxStages> weights;
    Sheet* sheets;
    const int* sheetOfTile;
    const float* edges;
    const float* forcing;
    float* fields[2];  ///< round r reads r % 2 and writes the other
    int* active[2];    ///< likewise
    int* listedFor;    ///< the last round for which each tile was listed
    Progress* progress;
    int first, end;
};

/// Called by nine threads, one for the tile and each neighbour.
__device__ void listNeighbour(const Rounds& rounds, const Sheet& sheet, int round, int tileX,
                              int tileY) {
    const int x = tileX + static_cast<int>(threadIdx.x % 3) - 1;
    const int y = tileY + static_cast<int>(threadIdx.x / 3) - 1;
    if (x < 0 || y < 0 || x >= sheet.tilesAcross || y >= sheet.tilesDown) return;
    const int tile = sheet.firstTile + y * sheet.tilesAcross + x;
    if (atomicExch(rounds.listedFor + tile, round) == round) return;
    rounds.active[round % 2][atomicAdd(rounds.progress->activeCounts + round % 3, 1)] = tile;
}

__device__ void advanceTile(const Rounds& rounds, int index, int tile, PatchSeams& seams) {
    Sheet* shared = rounds.sheets + rounds.sheetOfTile[tile];
    const Sheet sheet = *shared;
    // Other blocks may raise this meanwhile, but only if it is above the index already.
    if (sheet.roundsWanted <= index) return;

    const int tileX = (tile - sheet.firstTile) % sheet.tilesAcross;
    const int tileY = (tile - sheet.firstTile) / sheet.tilesAcross;
    const Round round = sheet.schedule.round(index);
    PatchLane lane({rounds.fields[index % 2] + sheet.firstPixel, sheet.columns, sheet.rows},
                   rounds.edges + sheet.firstPixel, rounds.forcing + sheet.firstPixel,
                   tileX * tileSide, tileY * tileSide);
    lane.runRound(rounds.equation, rounds.weights.data(), round, seams);
    const float change =
        lane.store({rounds.fields[1 - index % 2] + sheet.firstPixel, sheet.columns, sheet.rows});

    if (threadIdx.x == 0) shared->roundsDone = rounds.progress->roundsDone = index + 1;
    if (change >= divergentChange) rounds.progress->diverged = 1;
    const bool more = index + 1 < sheet.schedule.rounds;
    const bool moving = __syncthreads_or(more && change >= stillChange) != 0;
    const bool restless = __syncthreads_or(sheet.schedule.restless(round, change)) != 0;
    if (!moving) return;
    if (restless && threadIdx.x == 0) shared->roundsWanted = index + 2;
    if (threadIdx.x < 9) listNeighbour(rounds, sheet, index + 1, tileX, tileY);
}

__global__ void __launch_bounds__(patchThreads, 1)
    legendreKernel(const __grid_constant__ Rounds rounds) {
    __shared__ PatchSeams seams;
    for (int index = rounds.first; index < rounds.end; ++index) {
        const int count = rounds.progress->activeCounts[index % 3];
        if (count == 0) return;
        if (blockIdx.x == 0 && threadIdx.x == 0) rounds.progress->activeCounts[(index + 2) % 3] = 0;
        for (int item = static_cast<int>(blockIdx.x); item < count;
             item += static_cast<int>(gridDim.x)) {
            advanceTile(rounds, index, rounds.active[index % 2][item], seams);
        }
        cooperative_groups::this_grid().sync();
    }
}

/// Problems end after different rounds, so in different arrays.
__global__ void gatherKernel(const Sheet* sheets, const float* even, const float* odd,
                             float* latest) {
    const Sheet& sheet = sheets[blockIdx.x];
    const float* from = (sheet.roundsDone % 2 == 0 ? even : odd) + sheet.firstPixel;
    const int count = sheet.columns * sheet.rows;
    for (unsigned i = blockIdx.y * blockDim.x + threadIdx.x; i < count;
         i += gridDim.y * blockDim.x) {
        const unsigned x = i % sheet.columns;
        const unsigned y = i / sheet.columns;
        // A tile that stopped after one round still has the caller's border in the even array.
        const bool inner = x > 0 && y > 0 && x + 1 < sheet.columns && y + 1 < sheet.rows;
        latest[sheet.firstPixel + i] = inner ? from[i] : 0;
    }
}

class GpuLegendre final : public Integrator {
public:
    GpuLegendre(const std::vector<Problem>& problems, const std::vector<Schedule>& schedules,
                const Evolution& evolution)
        : equation_(evolution) {
        std::vector<int> sheetOfTile;
        for (const Problem& problem : problems) {
            const int columns = problem.start.columns();
            const int rows = problem.start.rows();
            const int across = static_cast<int>(blocksFor(columns, tileSide));
            const int down = static_cast<int>(blocksFor(rows, tileSide));
            layout_.push_back({schedules[layout_.size()], columns, rows, across, down,
                               static_cast<int>(sheetOfTile.size()), pixels_});
            sheetOfTile.insert(sheetOfTile.end(), across * down,
                               static_cast<int>(layout_.size()) - 1);
            pixels_ += problem.start.size();
        }
        tiles_ = static_cast<int>(sheetOfTile.size());

        // One upload: the tiles' sheets, the first list (every tile), the second, and listedFor.
        std::vector<int> tables = std::move(sheetOfTile);
        tables.resize(4 * tables.size());
        for (int tile = 0; tile < tiles_; ++tile) tables[tiles_ + tile] = tile;
        tables_ = DeviceBuffer<int>(tables);
        sheets_ = DeviceBuffer<Sheet>(layout_);
        progress_ = DeviceBuffer<Progress>(std::array{Progress{{tiles_, 0, 0}, 0, 0}});
        even_ = uploadAll(problems, &Problem::start);
        edges_ = uploadAll(problems, &Problem::edges);
        forcing_ = uploadAll(problems, &Problem::forcing);
        odd_ = DeviceBuffer<float>(pixels_);
    }

    Advance advance(long steps) override {
        static const int mostBlocks = residentBlocks(legendreKernel, patchThreads);
        const int end = static_cast<int>(std::min<long>(roundsDone_ + steps, INT_MAX - 2));
        int* tables = tables_.data();
        const Rounds rounds{equation_,
                            legendreStages(),
                            sheets_.data(),
                            tables,
                            edges_.data(),
                            forcing_.data(),
                            {even_.data(), odd_.data()},
                            {tables + tiles_, tables + 2 * tiles_},
                            tables + 3 * tiles_,
                            progress_.data(),
                            roundsDone_,
                            end};
        launchCooperative(legendreKernel, std::min(tiles_, mostBlocks), patchThreads, 0, rounds,
                          "evolving the phase field");

        const Progress progress = progress_.download().front();
        Advance done{progress.roundsDone - roundsDone_};
        roundsDone_ = progress.roundsDone;
        if (roundsDone_ < end || !anyWantsMore(progress)) done.ended = Outcome::Converged;
        if (progress.diverged != 0) done.ended = Outcome::Diverged;
        return done;
    }

    std::vector<Image<float>> fields() override {
        const DeviceBuffer<float> latest(pixels_);
        const auto count = static_cast<unsigned>(layout_.size());
        gatherKernel<<<dim3(count, blocksFor(512, count)), 256>>>(sheets_.data(), even_.data(),
                                                                  odd_.data(), latest.data());
        checkLaunch("gathering the fields");
        std::vector<Image<float>> fields;
        for (const Sheet& sheet : layout_) fields.emplace_back(sheet.columns, sheet.rows);
        if (count == 1) {
            latest.download(fields.front());
            return fields;
        }
        const std::vector<float> packed = latest.download();
        for (unsigned i = 0; i < count; ++i) {
            std::copy_n(&packed[layout_[i].firstPixel], fields[i].size(), fields[i].begin());
        }
        return fields;
    }

private:
    /// A copy costs ten microseconds however small, so a batch is packed first.
    DeviceBuffer<float> uploadAll(const std::vector<Problem>& problems,
                                  Image<float> Problem::*part) {
        if (problems.size() == 1) return DeviceBuffer<float>(problems.front().*part);
        staging_.clear();
        staging_.reserve(pixels_);
        for (const Problem& problem : problems) {
            staging_.insert(staging_.end(), (problem.*part).begin(), (problem.*part).end());
        }
        return DeviceBuffer<float>(staging_);
    }

    bool anyWantsMore(const Progress& progress) const {
        if (progress.activeCounts[roundsDone_ % 3] == 0) return false;
        const std::vector<Sheet> sheets = sheets_.download();
        return std::any_of(sheets.begin(), sheets.end(),
                           [&](const Sheet& sheet) { return sheet.roundsWanted > roundsDone_; });
    }

    AllenCahn<float> equation_;
    std::vector<Sheet> layout_;
    std::vector<float> staging_;
    std::size_t pixels_ = 0;
    int tiles_ = 0;
    int roundsDone_ = 0;
    DeviceBuffer<int> tables_;
    DeviceBuffer<Sheet> sheets_;
    DeviceBuffer<Progress> progress_;
    DeviceBuffer<float> even_, odd_, edges_, forcing_;
};

}  // namespace

std::unique_ptr<Integrator> makeLegendreIntegrator(const std::vector<Problem>& problems,
                                                   const std::vector<Schedule>& schedules,
                                                   const Evolution& evolution) {
    return std::make_unique<GpuLegendre>(problems, schedules, evolution);
}

}  // namespace myofield::gpu
