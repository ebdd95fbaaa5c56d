#pragma once

#include "core/methods/wall/steps/closed_path.hpp"

namespace myofield::wall {

inline constexpr float stepMm = 0.75F;
inline constexpr int samples = 88;
inline constexpr int nearSamples = 44;  // of the outer radius, when it is roughly known
inline constexpr int thinnest = 4;      // in steps
inline constexpr int thicknesses = 38;

// Costs are for one mm of one ray, in intensities scaled so that muscle is 0 and blood 1.
inline constexpr float taperPrice = 0.1F;
inline constexpr float evenWallPull = 0.02F;
inline constexpr float usualThicknessMm = 8.0F;
inline constexpr float usualWallPull = 0.01F;

/// The cells of the wall's search: on each ray, the outer radius by columns and the thickness by
/// rows. Each back end has a `Totals sweep(Team&, const WallGrid&)`, which works through them.
struct WallGrid {
    /// The odd length spreads the rays over the banks of a GPU's shared memory.
    using Profiles = std::array<std::array<float, samples + 1>, rays>;

    /// A wall from sample i to sample o of a ray costs inner[i] + outer[o]. A cell that would put
    /// the inner border behind the centre takes inner[0].
    Profiles inner;
    Profiles outer;
    PerRay steps;  ///< mm between samples
    PerRay expectedThickness;
    float thicknessPull;
    float evenThickness;
    float bend;   ///< the price of a move by one column
    int first;    ///< the sample of column 0
    int columns;  ///< nearSamples or samples
    int rows;     ///< thicknesses at most

    MYOFIELD_HD float rowCost(int ray, int row) const {
        const float mm = static_cast<float>(thinnest + row) * steps[ray];
        return thicknessPull * fabsf(mm - expectedThickness[ray]) +
               evenWallPull * fabsf(mm - evenThickness) +
               usualWallPull * fabsf(mm - usualThicknessMm);
    }
    MYOFIELD_HD int innerSample(int column, int row) const {
        return std::max(first + column - thinnest - row, 0);
    }
};

/// The cheapest way into the middle one of five cells in line, if a move of n costs n^2 `price`.
MYOFIELD_HD float cheapestMove(float a, float b, float middle, float d, float e, float price) {
    return lesser(middle, lesser(lesser(b, d) + price, lesser(a, e) + 4 * price));
}

}  // namespace myofield::wall
