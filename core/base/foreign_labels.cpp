#include "core/base/foreign_labels.hpp"

#include "core/base/error.hpp"
#include "core/base/masks.hpp"

namespace myofield {

void ForeignLabels::add(LabelPatch patch, const Image<std::uint16_t>& frame) {
    Mask labelled(frame.columns(), frame.rows());
    std::ranges::transform(frame, labelled.begin(), [](int value) { return value != 0; });
    const Region region = boundingRegion(labelled);
    if (region.empty()) return;
    patch.values = crop(frame.view(), region);
    patch.corner = {region.x, region.y};
    int last = 0;
    for (const int value : patch.values) {
        if (value != 0 && value != last) names.try_emplace(last = value);
    }
    patches.push_back(std::move(patch));
}

void ForeignLabels::addSlice(int slice, int phase, const Image<std::uint16_t>& frame) {
    if (!geometry) return;
    add({.located = geometry->oriented,
         .origin = geometry->origins.at(slice),
         .xStep = geometry->spacing.x * geometry->xDirection,
         .yStep = geometry->spacing.y * geometry->yDirection,
         .thicknessMm = geometry->slabMm(slice),
         .slice = slice,
         .phase = phase},
        frame);
}

void ForeignLabels::addContour(LabelPatch patch) {
    if (patch.contour.size() < 3) return;
    names.try_emplace(patch.contourValue);
    patches.push_back(std::move(patch));
}

std::string ForeignLabels::title(int value) const {
    const auto code = codes.find(value);
    const std::string& name = names.at(value);
    if (code == codes.end() || code->second.meaning.empty()) return name;
    return name.empty() ? code->second.meaning : name + " (" + code->second.meaning + ")";
}

std::uint16_t wholeLabel(double value) {
    // Writers that scale to fill an integer type leave labels slightly off.
    const double whole = std::nearbyint(value);
    if (!(whole >= 0 && whole <= UINT16_MAX && std::abs(value - whole) <= 0.02)) {
        fail("labels must be whole numbers from 0 to 65535, but one is ", value);
    }
    return static_cast<std::uint16_t>(whole);
}

}  // namespace myofield
