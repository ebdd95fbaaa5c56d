#include "core/wall/closed_path.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "core/base/vectorised.hpp"

namespace myofield::wall {
namespace {

constexpr int runUp = rays / 4;

void lowerTo(float* __restrict best, const float* __restrict from, float price, int count) {
    for (int i = 0; i < count; ++i) best[i] = std::min(best[i], from[i] + price);
}

/// The cheapest way into each cell from `before`, one axis at a time.
void spreadMoves(ImageView<const float> before, const MovePrices& alongX, const MovePrices& alongY,
                 ImageView<float> scratch, ImageView<float> after) {
    const int columns = before.columns;
    std::copy(before.begin(), before.end(), scratch.begin());
    for (int move = 1; move < std::ssize(alongY); ++move) {
        const int count = (before.rows - move) * columns;
        if (count <= 0) break;
        lowerTo(scratch.data, before.row(move), alongY[move], count);
        lowerTo(scratch.row(move), before.data, alongY[move], count);
    }
    std::copy(scratch.begin(), scratch.end(), after.begin());
    for (int y = 0; y < before.rows; ++y) {
        for (int move = 1; move < std::min<long>(std::ssize(alongX), columns); ++move) {
            lowerTo(after.row(y), scratch.row(y) + move, alongX[move], columns - move);
            lowerTo(after.row(y) + move, scratch.row(y), alongX[move], columns - move);
        }
    }
}

PixelIndex cheapestWayInto(PixelIndex cell, ImageView<const float> before, const MovePrices& alongX,
                           const MovePrices& alongY) {
    const int reachX = static_cast<int>(alongX.size()) - 1;
    const int reachY = static_cast<int>(alongY.size()) - 1;
    PixelIndex from = cell;
    float least = HUGE_VALF;
    for (int dy = -reachY; dy <= reachY; ++dy) {
        for (int dx = -reachX; dx <= reachX; ++dx) {
            if (!before.contains(cell.x + dx, cell.y + dy)) continue;
            const float total =
                before(cell.x + dx, cell.y + dy) + alongX[std::abs(dx)] + alongY[std::abs(dy)];
            if (total < least) {
                least = total;
                from = {cell.x + dx, cell.y + dy};
            }
        }
    }
    return from;
}

}  // namespace

PathCosts::PathCosts(int columns, int rows)
    : columns_(columns), rows_(rows), values_(offset(rays)) {}

MovePrices quadraticPrices(float ofOneCell, int longestMove) {
    MovePrices prices(longestMove + 1);
    for (int move = 0; move <= longestMove; ++move) {
        prices[move] = ofOneCell * static_cast<float>(move * move);
    }
    return prices;
}

std::array<PixelIndex, rays> cheapestClosedPath(const PathCosts& costs, const MovePrices& alongX,
                                                const MovePrices& alongY) {
    constexpr int stages = rays + 2 * runUp;
    const ImageView<const float> first = costs.onRay(rays - runUp);
    const auto storage = std::make_unique_for_overwrite<float[]>((stages + 1) * first.size());
    const auto totals = [&](int stage) {
        return ImageView<float>{&storage[stage * first.size()], first.columns, first.rows};
    };
    std::copy(first.begin(), first.end(), totals(0).begin());
    vectorised([&] {
        for (int stage = 1; stage < stages; ++stage) {
            const ImageView<float> total = totals(stage);
            spreadMoves(totals(stage - 1), alongX, alongY, totals(stages), total);
            const float* own = costs.onRay((stage + rays - runUp) % rays).data;
            for (std::size_t i = 0; i < total.size(); ++i) total.data[i] += own[i];
        }
    });

    const ImageView<float> last = totals(stages - 1);
    const auto end = static_cast<int>(std::min_element(last.begin(), last.end()) - last.begin());
    PixelIndex cell{end % last.columns, end / last.columns};
    std::array<PixelIndex, rays> path;
    for (int stage = stages - 2; stage >= runUp; --stage) {
        cell = cheapestWayInto(cell, totals(stage), alongX, alongY);
        if (stage < runUp + rays) path[stage - runUp] = cell;
    }
    return path;
}

}  // namespace myofield::wall
