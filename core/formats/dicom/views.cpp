#include "core/formats/dicom/views.hpp"

#include <algorithm>
#include <tuple>

namespace myofield::dicom {
namespace {

CardiacView namedView(const Stack& stack) {
    const Words words(stack.description);
    const bool namedShort = words.mention({" sa ", " sax", "sax ", " short ax"});
    const bool namedLong = words.mention({"2ch", "3ch", "4ch", " 2 ch", " 3 ch", " 4 ch", " lax",
                                          " hla", " vla", " lvot", " rvot", " long ax"});
    if (namedShort != namedLong) return namedShort ? CardiacView::ShortAxis : CardiacView::LongAxis;
    return CardiacView::Unknown;
}

/// `shortAxes` are the normals of the stacks that are named as short-axis.
CardiacView viewByPlane(const Stack& stack, const std::vector<Vector3>& shortAxes) {
    if (!stack.geometry.oriented || stack.pixels.slices() * stack.pixels.phases() == 1)
        return CardiacView::Unknown;

    const auto parallel = [&](Vector3 axis) {
        return std::abs(dot(axis, stack.geometry.normal())) > 0.996;  // within 5 degrees
    };
    if (std::ranges::any_of(shortAxes, parallel)) return CardiacView::ShortAxis;

    // The apex points to the patient's left, front and feet. Axial, coronal and sagittal planes
    // all stay below the first threshold.
    const double alignment =
        std::abs(dot(stack.geometry.normal(), normalised({0.63, -0.63, -0.45})));
    if (alignment > 0.75) return CardiacView::ShortAxis;
    const bool thinCine = stack.pixels.phases() > 1 && stack.pixels.slices() <= 3;
    return thinCine && alignment < 0.42 ? CardiacView::LongAxis : CardiacView::Unknown;
}

/// Greater for the stack that a reader would rather measure.
auto precedence(const Candidate& found) {
    constexpr int fewestToCoverVentricle = 5;
    constexpr int fewestToCoverBeat = 10;
    const Stack& stack = found.stack;
    const Protocol& protocol = found.lead->file->protocol;
    const bool deep = found.isCineStack();
    const bool shortAxis = found.cine && stack.view == CardiacView::ShortAxis;
    const auto merits =
        std::tuple(deep, shortAxis, stack.pixels.slices() >= fewestToCoverVentricle, !protocol.copy,
                   !found.spare, stack.unusable.empty(), stack.pixels.phases() >= fewestToCoverBeat,
                   !protocol.stress, protocol.brightBlood, !found.realTime, stack.pixels.slices());
    // Between equal cines the earlier wins, since rest comes before stress and contrast.
    const bool ranked = deep || shortAxis;
    return std::tuple(ranked ? merits : decltype(merits)(), !found.spare,
                      ranked ? 0 : stack.pixels.size(), ranked ? 0 : -stack.pixels.columns(),
                      -found.lead->acquiredAt, -found.lead->file->seriesNumber);
}

}  // namespace

void classifyAndOrder(std::vector<Candidate>& stacks) {
    std::vector<Vector3> shortAxes;
    for (Candidate& found : stacks) {
        Stack& stack = found.stack;
        stack.view = namedView(stack);
        if (stack.view == CardiacView::ShortAxis && stack.geometry.oriented) {
            shortAxes.push_back(stack.geometry.normal());
        }
    }
    for (Candidate& found : stacks) {
        Stack& stack = found.stack;
        if (stack.view == CardiacView::Unknown) stack.view = viewByPlane(stack, shortAxes);
    }
    std::stable_sort(stacks.begin(), stacks.end(), [](const Candidate& a, const Candidate& b) {
        return precedence(a) > precedence(b);
    });
}

}  // namespace myofield::dicom
