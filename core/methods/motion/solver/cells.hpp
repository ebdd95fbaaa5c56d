#pragma once

#include <vector>

#include "core/methods/motion/solver/lattice_bands.hpp"

// The samples along an axis that the same nodes reach form a cell, which is known by the first of
// those nodes. That may lie before the lattice, where the weights are zero.
namespace myofield::motion {

inline constexpr int splineTaps = 4;
inline constexpr int potentialTaps = 6;
/// For a column of pixels and a row of nodes: four sums with each partner row, and four for J'f.
inline constexpr int potentialColumnSums = 4 * (potentialTaps + 1);

/// One axis's tables in a CellPool.
struct AxisCells {
    int cells = 0;   ///< in `indices`: each sample's cell
    int starts = 0;  ///< in `indices`: each cell's first sample, from cell 1 - taps to cell `nodes`
    int weights = 0;  ///< each sample's 4 spline weights, or 6 of a potential, each with its slope
    int widest = 0;   ///< the most samples in a cell
};

struct CellPool {
    std::vector<int> indices;
    std::vector<float> weights;

    /// A spline has no `slopes`.
    AxisCells add(const LatticeAxis& along, Samples samples, const std::vector<Taps>& values,
                  const std::vector<Taps>& slopes);
};

}  // namespace myofield::motion
