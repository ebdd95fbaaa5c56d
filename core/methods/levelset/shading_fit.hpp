#pragma once

#include <vector>

#include "core/methods/levelset/problem.hpp"

namespace myofield::levelset {

/// Fits the gain to samples of one tissue by ridge regression, so that it stays near 1 until the
/// samples say otherwise, and bends only when a slope will not do.
class ShadingFit {
public:
    static constexpr int terms = Shading::terms;

    /// Samples are summed in this many parts, so that the result does not depend on the threads.
    /// Adding up more of them would cost what the further threads gain.
    static constexpr int parts = 8;

    /// The normal equations' sums over some samples. Each of their entries is a weighted sum of
    /// x^i y^j z^k, so these moments hold them all: by the pair of i and j, and then by k.
    struct alignas(64) Sums {
        std::array<std::array<double, 8>, 28> normal{};  ///< up to the sixth degree
        std::array<std::array<double, 4>, 10> right{};   ///< up to the third
    };

    ShadingFit(const Problem& problem, Voxel origin);

    /// Adds a sample to `sums`, which a thread may keep for itself. `error` is the standard
    /// deviation of `gain`.
    void observe(Voxel place, double gain, double error, Sums& sums) const;
    void add(const Sums& sums);
    /// The gain is held near the range that it takes at these places.
    void cover(Voxel place) { places_.push_back(place); }
    void coverOnly(std::vector<Voxel> places) { places_ = std::move(places); }
    const std::vector<Voxel>& covered() const { return places_; }
    Shading solve() const;

private:
    Shading shading_;
    Sums sums_;
    std::vector<Voxel> places_;
};

}  // namespace myofield::levelset
