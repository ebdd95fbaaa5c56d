#include "core/base/foreign_labels.hpp"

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

}  // namespace myofield
