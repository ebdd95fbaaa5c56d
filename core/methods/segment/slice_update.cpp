#include "core/methods/segment/slice_update.hpp"

#include <algorithm>

namespace myofield {
namespace {

bool listed(const std::vector<int>& slices, int slice) {
    return std::find(slices.begin(), slices.end(), slice) != slices.end();
}

}  // namespace

SegmentationRequest onlySlices(SegmentationRequest request, const std::vector<int>& slices) {
    std::erase_if(request.marks, [&](const Mark& mark) { return !listed(slices, mark.slice); });
    for (int slice = 0; !request.start.empty() && slice < request.start.slices(); ++slice) {
        if (!listed(slices, slice)) std::ranges::fill(request.start.frame(slice), 0);
    }
    return request;
}

void keepOtherSlices(const SegmentationResult& earlier, SegmentationResult& update) {
    const std::vector<int> solved = update.frame.slices;
    for (const int slice : earlier.frame.slices) {
        if (listed(solved, slice)) continue;
        update.frame.field.paste(earlier.frame.field.frame(slice), slice);
        update.frame.slices.push_back(slice);
    }
    std::ranges::sort(update.frame.slices);

    for (const auto& [key, former] : earlier.details.items()) {
        const Json* updated = memberOf(update.details, key);
        if (updated == nullptr || !updated->is_array()) continue;
        Json entries = *updated;
        for (const Json& entry : former) {
            if (!listed(solved, wholeNumber(entry.at("slice")))) entries.push_back(entry);
        }
        update.details[key] = std::move(entries);
    }
}

}  // namespace myofield
