#include "core/methods/phasefield/cpu_legendre.hpp"

#include <memory>
#include <numeric>

#include "core/base/flush_denormals.hpp"
#include "core/base/vectorised.hpp"

namespace myofield::phasefield {
namespace {

constexpr int tileSide = 16;
/// With fewer, a thread waits at the barrier for longer than it works.
constexpr int leastTilesPerThread = 12;

constexpr std::array<LegendreStage, maxStages> stageTable = legendreStages();

int tilesOver(int pixels) {
    return std::max(0, pixels - 2 + tileSide - 1) / tileSide;
}

}  // namespace

CpuLegendreRun::CpuLegendreRun(const Problem& problem, const Schedule& schedule,
                               const Evolution& evolution, int threads)
    : equation_(evolution),
      schedule_(schedule),
      threads_(threads),
      columns_(problem.forcing.columns()),
      rows_(problem.forcing.rows()),
      tilesAcross_(tilesOver(columns_)),
      tilesDown_(tilesOver(rows_)),
      hasEdges_(!problem.edges.empty()),
      // Odd numbers of lines, so that rows and planes do not compete for the same cache sets.
      stride_(std::ptrdiff_t{tileSide} * ((tilesAcross_ + 1) | 1)),
      planeSize_(stride_ * (tilesDown_ * tileSide + 3)),
      storage_((hasEdges_ ? Edges + 1 : Edges) * planeSize_ + tileSide),
      active_(tilesAcross_ * tilesDown_),
      changes_(active_.size()) {
    void* aligned = storage_.data();
    std::size_t room = storage_.size() * sizeof(float);
    std::align(tileSide * sizeof(float), 0, aligned, room);
    planes_ = static_cast<float*>(aligned) + stride_ + tileSide;
    for (int y = 1; y < rows_ && columns_ > 2; ++y) {
        const std::ptrdiff_t row = (y - 1) * stride_;
        if (hasEdges_) std::copy_n(&problem.edges(1, y), columns_ - 1, plane(Edges) + row);
        if (y == rows_ - 1) break;
        std::copy_n(&problem.forcing(1, y), columns_ - 2, plane(Forcing) + row);
        std::fill_n(plane(Inner) + row, columns_ - 2, 1.0F);
        if (problem.start.empty()) {
            std::transform(plane(Forcing) + row, plane(Forcing) + row + columns_ - 2,
                           plane(Field) + row, [](float force) { return force > 0 ? 1.0F : 0.0F; });
        } else {
            std::copy_n(&problem.start(1, y), columns_ - 2, plane(Field) + row);
        }
        for (const Plane u : {EvenStage, OddStage})
            std::copy_n(plane(Field) + row, columns_ - 2, plane(u) + row);
    }
    std::iota(active_.begin(), active_.end(), 0);
}

std::ptrdiff_t CpuLegendreRun::tileStart(int tile) const {
    return (tile / tilesAcross_ * stride_ + tile % tilesAcross_) * tileSide;
}

template <bool hasEdges, CpuLegendreRun::Position position>
void CpuLegendreRun::runStage(int tile, int stage, float kappa) {
    const std::ptrdiff_t start = tileStart(tile);
    float* first = plane(Field) + start;
    float* latest = plane(EvenStage + stage % 2) + start;  // also holds the stage before last
    const float* previous =
        position == Position::First ? first : plane(OddStage - stage % 2) + start;
    const float* older = stage < 2 ? first : latest;
    float* firstRate = plane(FirstRate) + start;
    const float* edges = hasEdges ? plane(Edges) + start : nullptr;
    const float* forcing = plane(Forcing) + start;
    const float* inner = plane(Inner) + start;
    const std::ptrdiff_t stride = stride_;
    const AllenCahn<float> equation = equation_;
    const LegendreStage weights = stageTable[stage];

    std::array<float, tileSide> changes{};
    for (int y = 0; y < tileSide; ++y) {
#pragma omp simd
        for (int x = 0; x < tileSide; ++x) {
            const std::ptrdiff_t i = y * stride + x;
            const float rate =
                inner[i] * equation.rateAt<hasEdges>(previous, edges, forcing, i, stride);
            if constexpr (position == Position::First) firstRate[i] = rate;
            const float value = weights.next(first[i], previous[i] - first[i], older[i] - first[i],
                                             firstRate[i], rate, kappa);
            if constexpr (position == Position::Last) {
                const float change = std::abs(value - first[i]);
                const float capped = change < divergentChange ? change : divergentChange;
                changes[x] = capped > changes[x] ? capped : changes[x];
                first[i] = value;
            } else {
                latest[i] = value;
            }
        }
    }
    if constexpr (position == Position::Last) {
        changes_[tile] = *std::max_element(changes.begin(), changes.end());
    }
}

template <bool hasEdges>
void CpuLegendreRun::runStageAt(int tile, int stage, const Round& round) {
    vectorised([&] {
        if (stage == 0) {
            runStage<hasEdges, Position::First>(tile, stage, round.kappa());
        } else if (stage + 1 < round.stages) {
            runStage<hasEdges, Position::Middle>(tile, stage, round.kappa());
        } else {
            runStage<hasEdges, Position::Last>(tile, stage, round.kappa());
        }
    });
}

void CpuLegendreRun::runStages(const Round& round) {
    const int count = static_cast<int>(active_.size());
#pragma omp parallel num_threads(threads_) if (count >= 2 * leastTilesPerThread)
    {
        const FlushDenormals flushing;
        for (int pass = 0; pass < round.steps * round.stages; ++pass) {
            const int stage = pass % round.stages;
#pragma omp for schedule(static)
            for (int item = 0; item < count; ++item) {
                if (hasEdges_) {
                    runStageAt<true>(active_[item], stage, round);
                } else {
                    runStageAt<false>(active_[item], stage, round);
                }
            }
        }
    }
}

std::optional<Outcome> CpuLegendreRun::finishRound(const Round& round) {
    Image<std::uint8_t> wanted(tilesAcross_, tilesDown_);
    float largest = 0;
    for (const int tile : active_) {
        const float change = changes_[tile];
        largest = std::max(largest, change);
        if (change < stillChange) continue;
        for (int near = 0; near < 9; ++near) {
            wanted.view().clamped(tile % tilesAcross_ + near % 3 - 1,
                                  tile / tilesAcross_ + near / 3 - 1) = 1;
        }
    }
    for (const int tile : active_) {
        for (int y = 0; y < tileSide && wanted[tile] == 0; ++y) {
            const std::ptrdiff_t row = tileStart(tile) + y * stride_;
            for (const Plane stage : {EvenStage, OddStage}) {
                std::copy_n(plane(Field) + row, tileSide, plane(stage) + row);
            }
        }
    }
    active_.clear();
    for (std::size_t tile = 0; tile < wanted.size(); ++tile) {
        if (wanted[tile] != 0) active_.push_back(static_cast<int>(tile));
    }

    if (largest >= divergentChange) return Outcome::Diverged;
    if (!schedule_.goesOn(++roundsDone_, round, largest)) return Outcome::Converged;
    return std::nullopt;
}

Advance CpuLegendreRun::advance(long rounds) {
    Advance done;
    while (done.steps < rounds && !done.ended) {
        const Round round = schedule_.round(roundsDone_);
        runStages(round);
        done = {done.steps + 1, finishRound(round)};
    }
    return done;
}

Image<float> CpuLegendreRun::field() const {
    Image<float> result(columns_, rows_);
    for (int y = 1; y + 1 < rows_ && columns_ > 2; ++y) {
        std::copy_n(plane(Field) + (y - 1) * stride_, columns_ - 2, &result(1, y));
    }
    return result;
}

}  // namespace myofield::phasefield
