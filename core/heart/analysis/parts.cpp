#include "core/heart/analysis/parts.hpp"

#include <algorithm>

namespace myofield::analysis {

std::vector<Part> connectedParts(std::vector<std::uint8_t> mask, Extent extent) {
    const int plane = extent.columns * extent.rows;
    const int count = static_cast<int>(mask.size());
    std::vector<Part> parts;
    for (int start = 0; start < count; ++start) {
        if (mask[start] == 0) continue;
        Part& part = parts.emplace_back();
        const auto visit = [&](bool exists, int index) {
            if (!exists || mask[index] == 0) return;
            mask[index] = 0;
            part.push_back(index);
        };
        visit(true, start);
        for (std::size_t done = 0; done != part.size();) {
            const int index = part[done++];
            const int x = index % extent.columns;
            const int y = index % plane / extent.columns;
            visit(x > 0, index - 1);
            visit(x + 1 < extent.columns, index + 1);
            visit(y > 0, index - extent.columns);
            visit(y + 1 < extent.rows, index + extent.columns);
            visit(index >= plane, index - plane);
            visit(index + plane < count, index + plane);
        }
    }
    std::ranges::stable_sort(parts, std::greater(), &Part::size);
    return parts;
}

std::vector<Part> partsOfLabels(std::span<const std::uint8_t> labels, Extent extent, Label low,
                                Label high) {
    std::vector<std::uint8_t> mask(labels.size());
    std::ranges::transform(labels, mask.begin(),
                           [=](std::uint8_t label) { return label >= low && label <= high; });
    return connectedParts(std::move(mask), extent);
}

}  // namespace myofield::analysis
