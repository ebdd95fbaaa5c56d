#include "core/heart/measures/dynamics.hpp"

namespace myofield::study {

PeakRates peakRates(const Stack& stack, const Measures& measures, Structure structure) {
    // Early filling lasts about a sixth of a beat, and a slope spans two steps.
    constexpr std::size_t leastPhases = 12;
    const std::vector<double>& curve = measures.of(structure).volumeMl;
    const std::size_t phases = curve.size();
    if (phases < leastPhases || std::ranges::min(curve) <= 0) return {};
    const std::vector<double>& times = stack.phaseTimesMs;
    double stepSeconds = 0;
    if (times.size() == phases) {
        stepSeconds = (times.back() - times.front()) / 1000 / static_cast<double>(phases - 1);
    } else if (measures.heartRateBpm) {
        stepSeconds = 60 / *measures.heartRateBpm / static_cast<double>(phases);
    }
    if (stepSeconds <= 0) return {};
    std::vector<double> slopes(phases);
    for (std::size_t i = 0; i < phases; ++i)
        slopes[i] =
            (curve[(i + 1) % phases] - curve[(i + phases - 1) % phases]) / (2 * stepSeconds);
    return {-std::ranges::min(slopes), std::ranges::max(slopes)};
}

std::vector<double> thickeningPercent(const Measures& measures) {
    std::vector<double> gains(measures.edThicknessMm.size());
    for (std::size_t i = 0; i < gains.size(); ++i)
        gains[i] = 100 * (measures.esThicknessMm[i] / measures.edThicknessMm[i] - 1);
    return gains;
}

}  // namespace myofield::study
