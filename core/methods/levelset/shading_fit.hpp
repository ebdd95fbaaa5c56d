#pragma once

#include <vector>

#include "core/methods/levelset/problem.hpp"

namespace myofield::levelset {

/// Fits the gain to samples of one tissue by ridge regression, so that it stays near 1 until the
/// samples say otherwise, and bends only when a slope will not do.
class ShadingFit {
public:
    static constexpr int terms = Shading::terms;

    /// The normal equations' sums over some samples.
    struct Sums {
        std::array<double, terms*(terms + 1) / 2> normal{};  ///< the lower triangle, row by row
        std::array<double, terms> right{};
    };

    ShadingFit(const Problem& problem, Voxel origin);

    /// Adds a sample to `sums`, which a thread may keep for itself. `error` is the standard
    /// deviation of `gain`.
    void observe(Voxel place, double gain, double error, Sums& sums) const;
    void add(const Sums& sums);
    /// The gain is held near the range that it takes at these places.
    void cover(Voxel place) { places_.push_back(place); }
    const std::vector<Voxel>& covered() const { return places_; }
    Shading solve() const;

private:
    Shading shading_;
    Sums sums_;
    std::vector<Voxel> places_;
};

}  // namespace myofield::levelset
