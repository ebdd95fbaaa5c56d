#include "core/heart/strain/cycle.hpp"

#include <algorithm>
#include <numbers>

#include "core/base/vectorised.hpp"

namespace myofield::strain {
namespace {

/// 1, then the sine and the cosine of each harmonic.
constexpr int terms = 2 * std::tuple_size_v<Spreads> - 1;
/// The lower triangle of a matrix of terms, row by row, and room to fill a whole vector.
using Triangle = std::array<float, 48>;
static_assert(terms * (terms + 1) / 2 <= std::tuple_size_v<Triangle>);

struct Waves {
    std::array<Cycle, terms> values{};
    std::array<Triangle, rayCount> products{};

    Waves() {
        for (int row = 0, entry = 0; row < terms; ++row) {
            const int harmonic = (row + 1) / 2;
            values[row] = eachRay([&](int ray) {
                const double angle = 2 * std::numbers::pi * harmonic * ray / rayCount;
                return row % 2 == 0 ? std::cos(angle) : std::sin(angle);
            });
            for (int column = 0; column <= row; ++column, ++entry) {
                for (int ray = 0; ray < rayCount; ++ray)
                    products[ray][entry] = values[row][ray] * values[column][ray];
            }
        }
    }
};

/// Solves the normal equations, with the spreads as a prior, by Gaussian elimination.
void solveFor(std::array<double, terms>& amplitudes, const Triangle& normal,
              const Spreads& spreads) {
    std::array<std::array<double, terms>, terms> matrix{};
    for (int row = 0, entry = 0; row < terms; ++row) {
        for (int column = 0; column <= row; ++column) matrix[column][row] = normal[entry++];
    }
    for (int k = 0; k < terms; ++k) {
        const double spread = spreads[(k + 1) / 2];
        // Only rounding can take the evidence's part of a pivot below zero.
        matrix[k][k] = 1 / (std::max(matrix[k][k], 0.0) + 1 / (spread * spread));
        for (int row = k + 1; row < terms; ++row) {
            const double times = matrix[k][row] * matrix[k][k];
            for (int column = row; column < terms; ++column)
                matrix[row][column] -= times * matrix[k][column];
            amplitudes[row] -= times * amplitudes[k];
        }
    }
    for (int k = terms - 1; k >= 0; --k) {
        for (int column = terms - 1; column > k; --column)
            amplitudes[k] -= matrix[k][column] * amplitudes[column];
        amplitudes[k] *= matrix[k][k];
    }
}

}  // namespace

Cycle valuesAt(const Cycle& values, const Cycle& places) {
    Cycle found;
    vectorised([&] { found = eachRay([&](int ray) { return Between(places[ray]).in(values); }); });
    return found;
}

void bridgeGaps(Cycle& values) {
    forEachGap(
        rayCount, [&](int ray) { return !std::isnan(values[ray]); },
        [&](int from, int to, int ray, float share) {
            values[ray] = std::lerp(values[from], values[to], share);
        });
}

LowPass::LowPass(int count, double halvedHarmonic) {
    std::vector<double> turn(count);
    for (int k = 0; k < count; ++k) {
        const double gain = 1 / (1 + std::pow(std::min(k, count - k) / halvedHarmonic, 6));
        for (int i = 0; i < count; ++i)
            turn[i] += gain / count * std::cos(2 * std::numbers::pi * k * i / count);
    }
    taps_.assign(turn.begin(), turn.end());
    taps_.insert(taps_.end(), turn.begin(), turn.end());
}

Cycle LowPass::operator()(const Cycle& values) const {
    Cycle result;
    vectorised([&] {
        Cycle smooth{};
        for (int from = 0; from < rayCount; ++from) {
            const float* taps = &taps_[rayCount - from];
            for (int to = 0; to < rayCount; ++to) smooth[to] += values[from] * taps[to];
        }
        result = smooth;
    });
    return result;
}

Cycle fitHarmonics(const Cycle& weights, const Cycle& pulls, const Spreads& spreads) {
    static const Waves waves;
    Cycle result;
    vectorised([&] {
        Triangle normal{};
        for (int ray = 0; ray < rayCount; ++ray) {
#pragma omp simd
            for (std::size_t i = 0; i < normal.size(); ++i)
                normal[i] += weights[ray] * waves.products[ray][i];
        }
        std::array<double, terms> amplitudes{};
        for (int term = 0; term < terms; ++term) {
            amplitudes[term] =
                rayCount *
                meanOf(eachRay([&](int ray) { return pulls[ray] * waves.values[term][ray]; }));
        }
        solveFor(amplitudes, normal, spreads);
        Cycle values{};
        for (int term = 0; term < terms; ++term) {
            const auto amplitude = static_cast<float>(amplitudes[term]);
            for (int ray = 0; ray < rayCount; ++ray)
                values[ray] += amplitude * waves.values[term][ray];
        }
        result = values;
    });
    return result;
}

}  // namespace myofield::strain
