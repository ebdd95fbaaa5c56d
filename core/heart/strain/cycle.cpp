#include "core/heart/strain/cycle.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/methods/motion/banded.hpp"

namespace myofield::strain {
namespace {

constexpr int mostHarmonics = 8;
using Waves = std::array<std::array<double, rayCount>, 2 * mostHarmonics + 1>;

/// 1, then the sine and the cosine of each harmonic.
const Waves& harmonicWaves() {
    static const Waves all = [] {
        Waves waves{};
        for (int term = 0; term < std::ssize(waves); ++term) {
            const int harmonic = (term + 1) / 2;
            for (int ray = 0; ray < rayCount; ++ray) {
                const double angle = 2 * std::numbers::pi * harmonic * ray / rayCount;
                waves[term][ray] = term % 2 == 0 ? std::cos(angle) : std::sin(angle);
            }
        }
        return waves;
    }();
    return all;
}

double innerProduct(const double* a, const double* b, std::size_t count) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t i = 0; i < count; ++i) sum += a[i] * b[i];
    return sum;
}

}  // namespace

double valueAt(const Cycle& values, double place) {
    const auto count = static_cast<int>(values.size());
    while (place < 0) place += count;
    while (place >= count) place -= count;
    const auto before = static_cast<int>(place);
    const double after = values[before + 1 < count ? before + 1 : 0];
    return values[before] + (place - before) * (after - values[before]);
}

void bridgeGaps(Cycle& values) {
    const auto count = static_cast<int>(values.size());
    const auto first = static_cast<int>(
        std::ranges::find_if(values, [](double value) { return !std::isnan(value); }) -
        values.begin());
    for (int from = first, to = first + 1; to <= first + count; ++to) {
        if (std::isnan(values[to % count])) continue;
        for (int i = from + 1; i < to; ++i) {
            values[i % count] =
                std::lerp(values[from % count], values[to % count], 1.0 * (i - from) / (to - from));
        }
        from = to;
    }
}

LowPass::LowPass(int count, double halvedHarmonic) : taps_(2 * static_cast<std::size_t>(count)) {
    for (int k = 0; k < count; ++k) {
        const double gain = 1 / (1 + std::pow(std::min(k, count - k) / halvedHarmonic, 6));
        for (int i = 0; i < count; ++i)
            taps_[i] += gain / count * std::cos(2 * std::numbers::pi * k * i / count);
    }
    std::copy_n(taps_.begin(), count, taps_.begin() + count);
}

Cycle LowPass::operator()(const Cycle& values) const {
    Cycle smooth(values.size());
    for (std::size_t i = 0; i < values.size(); ++i)
        smooth[i] = innerProduct(values.data(), &taps_[values.size() - i], values.size());
    return smooth;
}

Cycle HarmonicFit::solve(std::span<const double> spreads) const {
    const Waves& waves = harmonicWaves();
    const int terms = 2 * std::min(static_cast<int>(spreads.size()) - 1, mostHarmonics) + 1;
    motion::BandedMatrix matrix(terms, terms - 1);
    std::vector<double> amplitudes(terms);
    std::array<double, rayCount> weighted{};
    for (int row = 0; row < terms; ++row) {
        for (int ray = 0; ray < rayCount; ++ray) weighted[ray] = weights_[ray] * waves[row][ray];
        for (int column = 0; column <= row; ++column)
            matrix(row, column) = innerProduct(weighted.data(), waves[column].data(), rayCount);
        const double spread = spreads[(row + 1) / 2];
        matrix(row, row) += 1 / (spread * spread);
        amplitudes[row] = innerProduct(pulls_.data(), waves[row].data(), rayCount);
    }
    matrix.factor();
    matrix.solve(amplitudes);
    Cycle values(rayCount);
    for (int term = 0; term < terms; ++term) {
        for (int ray = 0; ray < rayCount; ++ray) values[ray] += amplitudes[term] * waves[term][ray];
    }
    return values;
}

}  // namespace myofield::strain
