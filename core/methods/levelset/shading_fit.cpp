#include "core/methods/levelset/shading_fit.hpp"

#include "core/base/vectorised.hpp"

namespace myofield::levelset {
namespace {

/// Calls `term(index, i, j, k)` for x^i y^j z^k, in the order of Shading::coefficients.
template <class Term>
void forEachTerm(Term&& term) {
    int index = 0;
    for (int i = 0; i <= 3; ++i) {
        for (int j = 0; i + j <= 3; ++j) {
            for (int k = 0; i + j + k <= 3; ++k) term(index++, i, j, k);
        }
    }
}

int inTriangle(int row, int column) {
    return row * (row + 1) / 2 + column;
}

std::array<double, 4> powersOf(double value) {
    return {1, value, value * value, value * value * value};
}

}  // namespace

ShadingFit::ShadingFit(const Problem& problem, Voxel origin) {
    const Extent& extent = problem.image.extent;
    const Spacing& spacing = problem.spacing;
    const double halfSide = 0.5 * std::max({extent.columns * spacing.x, extent.rows * spacing.y,
                                            extent.slices > 1 ? extent.slices * spacing.z : 0});
    shading_.origin = origin;
    shading_.scale = {static_cast<float>(spacing.x / halfSide),
                      static_cast<float>(spacing.y / halfSide),
                      static_cast<float>(spacing.z / halfSide)};
    constexpr std::array<double, 4> expectedByDegree{0.2, 0.2, 0.15, 0.1};
    forEachTerm([&](int term, int i, int j, int k) {
        sums_.normal[inTriangle(term, term)] = 1 / std::pow(expectedByDegree[i + j + k], 2);
    });
}

void ShadingFit::observe(Voxel place, double gain, double error, Sums& sums) const {
    const auto x = powersOf(static_cast<double>(place.x - shading_.origin.x) * shading_.scale.x);
    const auto y = powersOf(static_cast<double>(place.y - shading_.origin.y) * shading_.scale.y);
    const auto z = powersOf(static_cast<double>(place.z - shading_.origin.z) * shading_.scale.z);
    std::array<double, terms> basis{};
    forEachTerm([&](int term, int i, int j, int k) { basis[term] = x[i] * y[j] * z[k]; });
    const double weight = 1 / (error * error);
    vectorised([&] {
#pragma GCC unroll 20
        for (int row = 0; row < terms; ++row) {
            const double weighted = weight * basis[row];
            sums.right[row] += weighted * (gain - 1);
            double* normal = &sums.normal[inTriangle(row, 0)];
            for (int column = 0; column <= row; ++column)
                normal[column] += weighted * basis[column];
        }
    });
}

void ShadingFit::add(const Sums& sums) {
    for (std::size_t i = 0; i < sums.normal.size(); ++i) sums_.normal[i] += sums.normal[i];
    for (int i = 0; i < terms; ++i) sums_.right[i] += sums.right[i];
}

Shading ShadingFit::solve() const {
    // Cholesky's factor, with the forward substitution done row by row.
    std::array<std::array<double, terms>, terms> factor{};
    auto solution = sums_.right;
    for (int row = 0; row < terms; ++row) {
        for (int column = 0; column <= row; ++column) {
            double rest = sums_.normal[inTriangle(row, column)];
            for (int k = 0; k < column; ++k) rest -= factor[row][k] * factor[column][k];
            factor[row][column] = column == row ? std::sqrt(rest) : rest / factor[column][column];
        }
        for (int k = 0; k < row; ++k) solution[row] -= factor[row][k] * solution[k];
        solution[row] /= factor[row][row];
    }
    Shading shading = shading_;
    for (int row = terms - 1; row >= 0; --row) {
        for (int k = row + 1; k < terms; ++k) solution[row] -= factor[k][row] * solution[k];
        solution[row] /= factor[row][row];
        shading.coefficients[row] += static_cast<float>(solution[row]);
    }

    shading.lowest = 0.3F;
    shading.highest = 3;
    float lowest = shading.gain(shading.origin);
    float highest = lowest;
    constexpr std::size_t enough = 400;
    for (std::size_t i = 0; i < places_.size(); i += 1 + places_.size() / enough) {
        const float gain = shading.gain(places_[i]);
        lowest = std::min(lowest, gain);
        highest = std::max(highest, gain);
    }
    constexpr float slack = 0.04F;  // beyond the range that the gain takes at the samples
    shading.lowest = lowest * (1 - slack);
    shading.highest = highest * (1 + slack);
    return shading;
}

}  // namespace myofield::levelset
