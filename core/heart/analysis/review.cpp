#include "core/heart/analysis/review.hpp"

#include <algorithm>
#include <cmath>

namespace myofield::analysis {
namespace {

/// Another phase moves the ejection fraction only by becoming ED or ES.
constexpr double otherPhaseWeight = 0.05;

// The interval's model; docs/methods/analysis.md says how it was fitted.
/// The share of each frame's error that all frames have in common.
constexpr double commonShare = 0.1;
/// In EF points. Two readers differ even where both have seen every contour.
constexpr double leastDeviation = 1.8;
constexpr double deviationsFor90 = 1.645;

/// How many points of ejection fraction the frame's spread is worth.
double efPointsOf(const Doubt& doubt, const study::Measures& measures) {
    const study::Ventricle& ventricle = measures.of(doubt.structure);
    // EF = 1 - ESV / EDV, so a millilitre at ED moves it ESV / EDV times as far as one at ES.
    const double edv = std::max(ventricle.edvMl, 1.0);
    const double weight = doubt.frame.phase == measures.edPhase
                              ? ventricle.esvMl.value_or(edv) / edv
                          : doubt.frame.phase == measures.esPhase ? 1
                                                                  : otherPhaseWeight;
    return 100 * weight * doubt.spreadMl / edv;
}

std::optional<Interval> intervalOf(std::span<const Doubt> open, Structure structure,
                                   const study::Measures& measures) {
    const std::optional<double> ef = measures.of(structure).efPercent;
    if (!ef) return std::nullopt;
    double squares = leastDeviation * leastDeviation;
    double sum = 0;
    for (const Doubt& doubt : open) {
        const int phase = doubt.frame.phase;
        if (doubt.structure != structure) continue;
        if (phase != measures.edPhase && phase != measures.esPhase) continue;
        const double points = efPointsOf(doubt, measures);
        squares += points * points;
        sum += points;
    }
    const double half = deviationsFor90 * std::hypot(std::sqrt(squares), commonShare * sum);
    return Interval{std::max(*ef - half, std::min(*ef, 0.0)), std::min(*ef + half, 100.0)};
}

}  // namespace

Review review(std::span<const Doubt> doubts, const study::Measures& measures,
              const std::set<StructureFrame>& reviewed) {
    std::vector<Doubt> open;
    std::ranges::copy_if(doubts, std::back_inserter(open), [&](const Doubt& doubt) {
        return !reviewed.contains({doubt.structure, doubt.frame}) &&
               measures.of(doubt.structure).counts(doubt.frame.slice);
    });
    Review result;
    for (const Doubt& doubt : open) {
        if (doubt.reasons.empty()) continue;
        result.flags.push_back(
            {doubt.structure, doubt.frame, doubt.reasons, efPointsOf(doubt, measures)});
    }
    std::ranges::stable_sort(result.flags, std::greater(), &Flag::efPoints);
    // Labels that came without doubts, as a released project's do, say nothing about their error.
    if (doubts.empty()) return result;
    result.lvEfInterval = intervalOf(open, Structure::Lv, measures);
    result.rvEfInterval = intervalOf(open, Structure::Rv, measures);
    return result;
}

}  // namespace myofield::analysis
