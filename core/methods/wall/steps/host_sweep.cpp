#include "core/methods/wall/steps/host_sweep.hpp"

#include <memory>

namespace myofield::wall {
namespace {

constexpr int longestMove = 2;

/// Infinite cells lie after each row and before each stage, so that no move needs a test.
template <int Columns>
struct SweepLayout {
    static constexpr int rowPitch = (Columns + longestMove + 7) / 8 * 8;
    static constexpr int margin = longestMove * rowPitch;
    static constexpr int mostCells = thicknesses * rowPitch;
};

struct alignas(32) SweepStorage {
    using Layout = SweepLayout<samples>;
    std::array<float, std::size_t{pathStages + 1} * (Layout::mostCells + Layout::margin)> values;
};

template <int Columns>
Totals sweepInto(float* __restrict storage, const WallGrid& grid) {
    using Layout = SweepLayout<Columns>;
    constexpr int pitch = Layout::rowPitch;
    const int rows = grid.rows;
    const int cells = rows * pitch;
    const int stagePitch = cells + Layout::margin;
    alignas(32) std::array<float, Layout::mostCells + 16> spread;
    spread.fill(infinite);
    float* tapered = spread.data() + 8;
    std::fill_n(tapered, cells, 0.0F);
    alignas(32) std::array<float, pitch> outer;
    outer.fill(infinite);
    std::array<float, pitch + thicknesses - 1> inner{};
    std::array<float, thicknesses + 2> rowCosts;  // in whole vectors
    const float bend = grid.bend;
    const int hidden = std::max(thinnest + thicknesses - 1 - grid.first, 0);

    float* total = storage + Layout::margin;
    std::fill_n(storage, Layout::margin, infinite);
    for (int stage = 0; stage < pathStages; ++stage, total += stagePitch) {
        const int ray = rayOfStage(stage);
        std::copy_n(&grid.outer[ray][grid.first], Columns, outer.data());
        std::fill_n(inner.data(), hidden, grid.inner[ray][0]);
        std::copy_n(&grid.inner[ray][grid.innerSample(0, thicknesses - 1)],
                    Columns + thicknesses - 1 - hidden, &inner[hidden]);
        HostTeam::each(rowCosts.size(), [&](int row) { rowCosts[row] = grid.rowCost(ray, row); });
        for (int row = 0; row < rows; ++row) {
            const int start = row * pitch;
            const float* from = tapered + start;
            const float* behind = &inner[thicknesses - 1 - row];
            const float own = rowCosts[row];
            HostTeam::each(pitch, [&](int x) {
                total[start + x] = cheapestMove(from[x - 2], from[x - 1], from[x], from[x + 1],
                                                from[x + 2], bend) +
                                   (behind[x] + outer[x] + own);
            });
        }
        std::fill_n(total + cells, Layout::margin, infinite);
        HostTeam::each(cells, [&](int i) {
            tapered[i] = cheapestMove(total[i - 2 * pitch], total[i - pitch], total[i],
                                      total[i + pitch], total[i + 2 * pitch], taperPrice);
        });
    }
    return {storage + Layout::margin, Columns, rows, pitch, stagePitch};
}

}  // namespace

__attribute__((noinline)) Totals sweep(HostTeam&, const WallGrid& grid) {
    thread_local const auto storage = std::make_unique_for_overwrite<SweepStorage>();
    float* values = storage->values.data();
    Totals totals{};
    vectorised([&] {
        totals = grid.columns == samples ? sweepInto<samples>(values, grid)
                                         : sweepInto<nearSamples>(values, grid);
    });
    return totals;
}

}  // namespace myofield::wall
