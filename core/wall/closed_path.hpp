#pragma once

#include <array>
#include <vector>

#include "core/base/image.hpp"
#include "core/wall/ring.hpp"

namespace myofield::wall {

/// What it costs to pass through each cell of a grid, on each ray.
class PathCosts {
public:
    PathCosts(int columns, int rows);

    ImageView<float> onRay(int ray) { return {&values_[offset(ray)], columns_, rows_}; }
    ImageView<const float> onRay(int ray) const { return {&values_[offset(ray)], columns_, rows_}; }

private:
    std::size_t offset(int ray) const { return static_cast<std::size_t>(ray) * columns_ * rows_; }

    int columns_;
    int rows_;
    std::vector<float> values_;
};

/// The price of each move from one ray to the next along one axis, by its length in cells. The
/// first is 0, and no move is longer than the list allows.
using MovePrices = std::vector<float>;
MovePrices quadraticPrices(float ofOneCell, int longestMove);

/// The cheapest path once around, by dynamic programming. It closes because it starts and ends
/// with a run-up over the far side of the seam.
std::array<PixelIndex, rays> cheapestClosedPath(const PathCosts& costs, const MovePrices& alongX,
                                                const MovePrices& alongY);

}  // namespace myofield::wall
