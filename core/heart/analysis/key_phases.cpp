#include "core/heart/analysis/key_phases.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/contours.hpp"
#include "core/base/statistics.hpp"

namespace myofield::analysis {

int typicalPhase(const Stack& stack) {
    const Volume<float>& pixels = stack.pixels;
    // Two phases are equally far from their mean, so the brighter one is taken.
    const bool pair = pixels.phases() <= 2;
    std::vector<double> scores(pixels.phases());
    for (int slice = (pixels.slices() - 1) / 2; slice <= pixels.slices() / 2; ++slice) {
        std::vector<double> sums(pixels.frame(slice).size());
        for (int phase = 0; phase < pixels.phases(); ++phase) {
            const float* values = pixels.frame(slice, phase).data;
            for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += values[i];
        }
        for (int phase = 0; phase < pixels.phases(); ++phase) {
            const float* values = pixels.frame(slice, phase).data;
            double score = 0;
            for (std::size_t i = 0; i < sums.size(); ++i) {
                const double apart = static_cast<double>(values[i]) * pixels.phases() - sums[i];
                score += pair ? apart : -std::abs(apart);
            }
            scores[phase] += score;
        }
    }
    return extremesOf(scores).fullest;
}

Extremes extremesOf(std::span<const double> curve) {
    return {static_cast<int>(std::ranges::max_element(curve) - curve.begin()),
            static_cast<int>(std::ranges::min_element(curve) - curve.begin())};
}

Extremes guessExtremes(const Stack& stack, Click middle, double radiusMm) {
    const Volume<float>& pixels = stack.pixels;
    Mask disc(pixels.columns(), pixels.rows());
    paintStroke({&middle.point, 1}, radiusMm, stack.geometry.spacing, 1, disc);
    std::vector<double> blood(pixels.phases());
    const int last = std::min(middle.slice + 1, pixels.slices() - 1);
    for (int slice = std::max(middle.slice - 1, 0); slice <= last; ++slice) {
        for (int phase = 0; phase < pixels.phases(); ++phase) {
            const float* frame = pixels.frame(slice, phase).data;
            std::vector<float> values;
            for (std::size_t i = 0; i < disc.size(); ++i) {
                if (disc[i] != 0) values.push_back(frame[i]);
            }
            // Blood brightens as it flows in, so each phase is counted against its own levels.
            const double level = std::midpoint(quantile(values, 0.1), quantile(values, 0.95));
            blood[phase] += static_cast<double>(std::ranges::count_if(
                values, [&](float value) { return (value > level) != stack.inverted; }));
            blood[phase] += 1e-3 * std::tanh(1e-4 * mean(values));  // settles a tie by content
        }
    }
    return extremesOf(blood);
}

}  // namespace myofield::analysis
