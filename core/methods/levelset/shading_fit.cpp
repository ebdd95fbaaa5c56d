#include "core/methods/levelset/shading_fit.hpp"

#include "core/base/statistics.hpp"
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

/// The place of x^i y^j, in order of their degree.
constexpr int pairOf(int i, int j) {
    return (i + j) * (i + j + 1) / 2 + j;
}

std::array<double, 8> powersOf(double value) {
    const double square = value * value;
    const double fourth = square * square;
    return {1, value, square, square * value, fourth, fourth * value, fourth * square, 0};
}

template <class Rows>
void addRows(Rows& sums, const Rows& more) {
    for (std::size_t row = 0; row < sums.size(); ++row)
        std::ranges::transform(sums[row], more[row], sums[row].begin(), std::plus());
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
}

void ShadingFit::observe(Voxel place, double gain, double error, Sums& sums) const {
    vectorised([&] {
        using Quad = double __attribute__((vector_size(32), aligned(8)));
        const auto x =
            powersOf(static_cast<double>(place.x - shading_.origin.x) * shading_.scale.x);
        const auto y =
            powersOf(static_cast<double>(place.y - shading_.origin.y) * shading_.scale.y);
        const auto z =
            powersOf(static_cast<double>(place.z - shading_.origin.z) * shading_.scale.z);
        const Quad low = Quad{z[0], z[1], z[2], z[3]} * (1 / (error * error));
        const Quad high = low * z[4];
        const Quad pulled = low * (gain - 1);
#pragma GCC unroll 7
        for (int i = 0; i <= 6; ++i) {
#pragma GCC unroll 7
            for (int j = 0; j <= 6; ++j) {
                if (i + j > 6) continue;
                const double both = x[i] * y[j];
                auto* normal = reinterpret_cast<Quad*>(sums.normal[pairOf(i, j)].data());
                normal[0] += both * low;
                if (i + j <= 2) normal[1] += both * high;
                if (i + j <= 3)
                    *reinterpret_cast<Quad*>(sums.right[pairOf(i, j)].data()) += both * pulled;
            }
        }
    });
}

void ShadingFit::add(const Sums& sums) {
    addRows(sums_.normal, sums.normal);
    addRows(sums_.right, sums.right);
}

Shading ShadingFit::solve() const {
    constexpr std::array<double, 4> expectedByDegree{0.2, 0.2, 0.15, 0.1};
    std::array<std::array<double, terms>, terms> matrix{};
    std::array<double, terms> solution{};
    forEachTerm([&](int row, int i, int j, int k) {
        forEachTerm([&](int column, int a, int b, int c) {
            matrix[row][column] = sums_.normal[pairOf(i + a, j + b)][k + c];
        });
        matrix[row][row] += 1 / (expectedByDegree[i + j + k] * expectedByDegree[i + j + k]);
        solution[row] = sums_.right[pairOf(i, j)][k];
    });
    Shading shading = shading_;
    vectorised([&] {
        // Gaussian elimination, which needs no pivoting here. Whole rows are whole vectors.
        for (int k = 0; k < terms; ++k) {
            const double inverse = 1 / matrix[k][k];
            const std::array<double, terms> pivot = matrix[k];
            for (int row = k + 1; row < terms; ++row) {
                const double times = pivot[row] * inverse;
                for (int column = 0; column < terms; ++column)
                    matrix[row][column] -= times * pivot[column];
                solution[row] -= times * solution[k];
            }
        }
    });
    for (int row = terms - 1; row >= 0; --row) {
        for (int k = terms - 1; k > row; --k) solution[row] -= matrix[row][k] * solution[k];
        solution[row] /= matrix[row][row];
        shading.coefficients[row] += static_cast<float>(solution[row]);
    }

    shading.lowest = 0.3F;
    shading.highest = 3;
    constexpr std::size_t enough = 400;
    const std::size_t stride = 1 + places_.size() / enough;
    const std::size_t count = (places_.size() + stride - 1) / stride;
    std::array<std::array<int, enough>, 3> some;
    for (std::size_t i = 0; i < count; ++i) {
        some[0][i] = places_[i * stride].x;
        some[1][i] = places_[i * stride].y;
        some[2][i] = places_[i * stride].z;
    }
    float lowest = shading.gain(shading.origin);
    float highest = lowest;
    vectorised([&, shading] {
        std::array<float, enough> gains;
        for (std::size_t i = 0; i < count; ++i)
            gains[i] = shading.gain({some[0][i], some[1][i], some[2][i]});
        std::tie(lowest, highest) = rangeOf({gains.data(), count}, lowest, highest);
    });
    constexpr float slack = 0.04F;  // beyond the range that the gain takes at the samples
    shading.lowest = lowest * (1 - slack);
    shading.highest = highest * (1 + slack);
    return shading;
}

}  // namespace myofield::levelset
