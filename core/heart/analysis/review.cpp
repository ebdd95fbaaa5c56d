#include "core/heart/analysis/review.hpp"

#include <algorithm>

namespace myofield::analysis {

Review review(std::span<const Doubt> doubts, const study::Measures& measures,
              const std::set<StructureFrame>& reviewed) {
    // Another phase moves the ejection fraction only by becoming ED or ES.
    constexpr double otherPhaseWeight = 0.05;
    Review result;
    for (const Doubt& doubt : doubts) {
        const study::Ventricle& ventricle = measures.of(doubt.structure);
        if (doubt.reasons.empty() || reviewed.contains({doubt.structure, doubt.frame}) ||
            !ventricle.counts(doubt.frame.slice)) {
            continue;
        }
        // EF = 1 - ESV / EDV, so a millilitre at ED moves it ESV / EDV times as far as one at ES.
        const double edv = std::max(ventricle.edvMl, 1.0);
        const double weight = doubt.frame.phase == measures.edPhase
                                  ? ventricle.esvMl.value_or(edv) / edv
                              : doubt.frame.phase == measures.esPhase ? 1
                                                                      : otherPhaseWeight;
        result.flags.push_back(
            {doubt.structure, doubt.frame, doubt.reasons, 100 * weight * doubt.spreadMl / edv});
    }
    std::ranges::stable_sort(result.flags, std::greater(), &Flag::efPoints);
    return result;
}

std::vector<std::string> whyUnusable(const Stack& stack, const LabelVolume&,
                                     const study::Measures&) {
    if (stack.view != CardiacView::LongAxis) return {};
    return {"this is a long-axis view, but the measures assume a short-axis stack"};
}

}  // namespace myofield::analysis
