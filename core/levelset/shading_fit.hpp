#pragma once

#include <vector>

#include "core/levelset/problem.hpp"

namespace myofield::levelset {

/// Fits the gain to samples of one tissue by ridge regression, so that it stays near 1 until the
/// samples say otherwise, and bends only when a slope will not do.
class ShadingFit {
public:
    ShadingFit(const Problem& problem, Voxel origin);

    /// `error` is the standard deviation of `gain`.
    void observe(Voxel place, double gain, double error);
    Shading solve() const;

private:
    static constexpr int terms = Shading::terms;

    Shading shading_;
    std::array<std::array<double, terms>, terms> normal_{};  ///< the lower triangle
    std::array<double, terms> right_{};
    std::vector<Voxel> places_;
};

}  // namespace myofield::levelset
