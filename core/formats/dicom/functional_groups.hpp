#pragma once

#include "core/formats/dicom/frame.hpp"
#include "core/formats/dicom/tags.hpp"

namespace myofield::dicom {

/// Finds an attribute in a frame's own functional groups, then in the shared ones, then at the top.
struct Groups {
    DcmItem& dataset;
    DcmItem* own;
    DcmItem* shared;

    DcmItem& holding(const DcmTagKey& group, const DcmTagKey& tag) const {
        for (DcmItem* parent : {own, shared}) {
            DcmItem* item = itemOf(parent, group);
            if (item != nullptr && item->tagExistsWithValue(tag)) return *item;
        }
        return dataset;
    }
    std::optional<double> number(const DcmTagKey& group, const DcmTagKey& tag,
                                 unsigned index = 0) const {
        return numberOf(holding(group, tag), tag, index);
    }
    std::optional<double> positive(const DcmTagKey& group, const DcmTagKey& tag,
                                   unsigned index = 0) const {
        return positiveNumberOf(holding(group, tag), tag, index);
    }
    std::string text(const DcmTagKey& group, const DcmTagKey& tag) const {
        return textOf(holding(group, tag), tag);
    }
    std::optional<Vector3> vector(const DcmTagKey& group, const DcmTagKey& tag,
                                  unsigned first) const {
        DcmItem& item = holding(group, tag);
        const auto x = numberOf(item, tag, first);
        const auto y = numberOf(item, tag, first + 1);
        const auto z = numberOf(item, tag, first + 2);
        return x && y && z ? std::optional(Vector3{*x, *y, *z}) : std::nullopt;
    }
};

/// Sets the frame's position, orientation and spacing.
void readPlacement(const Groups& groups, Frame& frame);

}  // namespace myofield::dicom
