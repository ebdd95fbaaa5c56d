#include "core/phasefield/cpu_legendre.hpp"

#include <numeric>

#include "core/base/flush_denormals.hpp"
#include "core/base/vectorised.hpp"

namespace myofield::phasefield {
namespace {

constexpr int tileSide = 16;
/// The tiles start at the first inner pixel, which lies this far into a padded row.
constexpr int rowMargin = 8;
constexpr int leftPadding = rowMargin - 1;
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
      columns_(problem.start.columns()),
      rows_(problem.start.rows()),
      tilesAcross_(tilesOver(columns_)),
      tilesDown_(tilesOver(rows_)),
      active_(tilesAcross_ * tilesDown_),
      changes_(active_.size()) {
    field_ = Image<float>(tilesAcross_ * tileSide + 2 * rowMargin, tilesDown_ * tileSide + 2);
    edges_ = forcing_ = inner_ = firstRate_ = field_;
    for (int y = 0; y < rows_; ++y) {
        std::copy_n(&problem.edges(0, y), columns_, &edges_(leftPadding, y));
        std::copy_n(&problem.forcing(0, y), columns_, &forcing_(leftPadding, y));
        if (y == 0 || y == rows_ - 1 || columns_ < 3) continue;
        std::copy_n(&problem.start(1, y), columns_ - 2, &field_(rowMargin, y));
        std::fill_n(&inner_(rowMargin, y), columns_ - 2, 1.0F);
    }
    stages_ = {field_, field_};
    std::iota(active_.begin(), active_.end(), 0);
}

std::ptrdiff_t CpuLegendreRun::tileStart(int tile) const {
    const std::ptrdiff_t y = 1 + tile / tilesAcross_ * tileSide;
    return y * field_.columns() + rowMargin + tile % tilesAcross_ * tileSide;
}

template <CpuLegendreRun::Position position>
void CpuLegendreRun::runStage(int tile, int stage, float kappa) {
    const std::ptrdiff_t start = tileStart(tile);
    float* first = field_.data() + start;
    float* latest = stages_[stage % 2].data() + start;  // also holds the stage before last
    const float* previous =
        position == Position::First ? first : stages_[1 - stage % 2].data() + start;
    const float* older = stage < 2 ? first : latest;
    float* firstRate = firstRate_.data() + start;
    const float* edges = edges_.data() + start;
    const float* forcing = forcing_.data() + start;
    const float* inner = inner_.data() + start;
    const std::ptrdiff_t stride = field_.columns();
    const AllenCahn<float> equation = equation_;
    const LegendreStage weights = stageTable[stage];

    std::array<float, tileSide> changes{};
    for (int y = 0; y < tileSide; ++y) {
#pragma omp simd
        for (int x = 0; x < tileSide; ++x) {
            const std::ptrdiff_t i = y * stride + x;
            const float rate = inner[i] * equation.rateAt(previous, edges, forcing, i, stride);
            if constexpr (position == Position::First) firstRate[i] = rate;
            const float value =
                weights.next(first[i], previous[i], older[i], firstRate[i], rate, kappa);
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

void CpuLegendreRun::runStages(const Round& round) {
    const int count = static_cast<int>(active_.size());
    const float kappa = round.kappa();
#pragma omp parallel num_threads(threads_) if (count >= 2 * leastTilesPerThread)
    {
        const FlushDenormals flushing;
        for (int pass = 0; pass < round.steps * round.stages; ++pass) {
            const int stage = pass % round.stages;
#pragma omp for schedule(static)
            for (int item = 0; item < count; ++item) {
                vectorised([&] {
                    if (stage == 0) {
                        runStage<Position::First>(active_[item], stage, kappa);
                    } else if (stage + 1 < round.stages) {
                        runStage<Position::Middle>(active_[item], stage, kappa);
                    } else {
                        runStage<Position::Last>(active_[item], stage, kappa);
                    }
                });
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
            const std::ptrdiff_t row = tileStart(tile) + y * field_.columns();
            for (Image<float>& stage : stages_) std::copy_n(&field_[row], tileSide, &stage[row]);
        }
    }
    active_.clear();
    for (std::size_t tile = 0; tile < wanted.size(); ++tile) {
        if (wanted[tile] != 0) active_.push_back(static_cast<int>(tile));
    }

    if (largest >= divergentChange) return Outcome::Diverged;
    if (++roundsDone_ == schedule_.rounds || active_.empty() ||
        !schedule_.restless(round, largest)) {
        return Outcome::Converged;
    }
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
    for (int y = 0; y < rows_; ++y) std::copy_n(&field_(leftPadding, y), columns_, &result(0, y));
    return result;
}

}  // namespace myofield::phasefield
