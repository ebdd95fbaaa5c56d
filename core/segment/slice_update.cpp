#include "core/segment/slice_update.hpp"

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
        update.frame.field.setFrame(slice, 0, earlier.frame.field.frame(slice));
        update.frame.slices.push_back(slice);
    }
    std::ranges::sort(update.frame.slices);

    for (const std::string& key : earlier.details.keys()) {
        const Json* updated = update.details.find(key);
        if (updated == nullptr || updated->kind() != Json::Kind::Array) continue;
        Json entries = *updated;
        for (const Json& entry : earlier.details.at(key).items()) {
            if (!listed(solved, entry.at("slice").integer())) entries.push(entry);
        }
        update.details.set(key, std::move(entries));
    }
}

}  // namespace myofield
