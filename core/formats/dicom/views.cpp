#include "core/formats/dicom/views.hpp"

#include <algorithm>
#include <tuple>

#include "core/base/text.hpp"

namespace myofield::dicom {
namespace {

bool mentions(const std::string& description, std::initializer_list<std::string_view> terms) {
    std::string text = lowerCase(description);
    std::replace_if(
        text.begin(), text.end(),
        [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); }, ' ');
    text = concat(' ', text, ' ');
    return std::any_of(terms.begin(), terms.end(),
                       [&](std::string_view term) { return text.find(term) != std::string::npos; });
}

CardiacView viewOf(const Stack& stack) {
    const bool namedShort = mentions(stack.description, {" sa ", " sax", "sax ", " short ax"});
    const bool namedLong =
        mentions(stack.description, {"2ch", "3ch", "4ch", " 2 ch", " 3 ch", " 4 ch", " lax", " hla",
                                     " vla", " lvot", " rvot", " long ax"});
    if (namedShort != namedLong) return namedShort ? CardiacView::ShortAxis : CardiacView::LongAxis;
    if (!stack.geometry.oriented || stack.pixels.slices() * stack.pixels.phases() == 1)
        return CardiacView::Unknown;

    // The apex points to the patient's left, front and feet. Axial, coronal and sagittal planes
    // all stay below the first threshold.
    const double alignment =
        std::abs(dot(stack.geometry.normal(), normalised({0.63, -0.63, -0.45})));
    if (alignment > 0.75) return CardiacView::ShortAxis;
    const bool thinCine = stack.pixels.phases() > 1 && stack.pixels.slices() <= 3;
    return thinCine && alignment < 0.42 ? CardiacView::LongAxis : CardiacView::Unknown;
}

auto precedence(const Stack& stack) {
    const bool cine = stack.pixels.phases() > 1;
    const bool deepCine = cine && stack.pixels.slices() >= 3 && stack.view != CardiacView::LongAxis;
    const bool shortAxisCine = cine && stack.view == CardiacView::ShortAxis;
    const int frames = deepCine ? stack.pixels.slices() * stack.pixels.phases() : 0;
    return std::tuple(deepCine, shortAxisCine, frames, stack.pixels.size());
}

}  // namespace

void classifyAndOrder(std::vector<Stack>& stacks) {
    for (Stack& stack : stacks) stack.view = viewOf(stack);
    std::stable_sort(stacks.begin(), stacks.end(),
                     [](const Stack& a, const Stack& b) { return precedence(a) > precedence(b); });
}

}  // namespace myofield::dicom
