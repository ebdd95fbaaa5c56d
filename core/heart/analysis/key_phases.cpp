#include "core/heart/analysis/key_phases.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/contours.hpp"
#include "core/base/statistics.hpp"
#include "core/base/vectorised.hpp"
#include "core/compute/parallel.hpp"
#include "core/heart/analysis/parts.hpp"

namespace myofield::analysis {
namespace {

/// Adds to each phase's score how like their mean over the beat those pixels of a slice are.
void scorePixels(const Volume<float>& pixels, int slice, std::size_t first, std::size_t count,
                 double* scores) {
    const int phases = pixels.phases();
    // Two phases are equally far from their mean, so the brighter one is taken.
    const bool pair = phases <= 2;
    std::vector<double> sums(count);
    for (int phase = 0; phase < phases; ++phase) {
        const float* values = pixels.frame(slice, phase).data + first;
        for (std::size_t i = 0; i < count; ++i) sums[i] += values[i];
    }
    for (int phase = 0; phase < phases; ++phase) {
        const float* values = pixels.frame(slice, phase).data + first;
        double score = 0;
#pragma omp simd reduction(+ : score)
        for (std::size_t i = 0; i < count; ++i) {
            const double apart = static_cast<double>(values[i]) * phases - sums[i];
            score += pair ? apart : -std::abs(apart);
        }
        scores[phase] += score;
    }
}

}  // namespace

int typicalPhase(const Stack& stack, int threads) {
    constexpr std::size_t bandPixels = 2048;
    const Volume<float>& pixels = stack.pixels;
    const std::size_t size = pixels.frame(0).size();
    Image<double> byBand(pixels.phases(), static_cast<int>((size + bandPixels - 1) / bandPixels));
    parallelFor(byBand.rows(), threads, [&](int band) {
        const std::size_t first = band * bandPixels;
        vectorised([&] {
            for (int slice = (pixels.slices() - 1) / 2; slice <= pixels.slices() / 2; ++slice)
                scorePixels(pixels, slice, first, std::min(bandPixels, size - first),
                            &byBand(0, band));
        });
    });
    std::vector<double> scores(pixels.phases());
    for (std::size_t i = 0; i < byBand.size(); ++i) scores[i % scores.size()] += byBand[i];
    return extremesOf(scores).fullest;
}

Extremes extremesOf(std::span<const double> curve) {
    return {static_cast<int>(std::ranges::max_element(curve) - curve.begin()),
            static_cast<int>(std::ranges::min_element(curve) - curve.begin())};
}

Extremes guessExtremes(const Stack& stack, Click middle, double radiusMm, int threads) {
    const Volume<float>& pixels = stack.pixels;
    Mask disc(pixels.columns(), pixels.rows());
    paintStroke({&middle.point, 1}, radiusMm, stack.geometry.spacing, LvCavity, disc);
    std::vector<double> blood(pixels.phases());
    const int last = std::min(middle.slice + 1, pixels.slices() - 1);
    const Part inDisc = pixelsOfLabels(disc, disc.columns(), LvCavity, LvCavity);
    parallelFor(pixels.phases(), threads, [&](int phase) {
        for (int slice = std::max(middle.slice - 1, 0); slice <= last; ++slice) {
            const float* frame = pixels.frame(slice, phase).data;
            std::vector<float> values;
            values.reserve(inDisc.size);
            for (const PixelRun run : inDisc.runs)
                values.insert(values.end(), frame + run.begin, frame + run.end);
            // Blood brightens as it flows in, so each phase is counted against its own levels.
            const double level = std::midpoint(quantile(values, 0.1), quantile(values, 0.95));
            blood[phase] += static_cast<double>(std::ranges::count_if(
                values, [&](float value) { return (value > level) != stack.inverted; }));
            blood[phase] += 1e-3 * std::tanh(1e-4 * mean(values));  // settles a tie by content
        }
    });
    return extremesOf(blood);
}

}  // namespace myofield::analysis
