#pragma once

#include "core/base/masks.hpp"

namespace myofield {

/// The boundingRegion of whatever is labelled in any slice or phase.
inline Region labelledRegion(const LabelVolume& labels, int margin) {
    Mask any(labels.columns(), labels.rows());
    for (int phase = 0; phase < labels.phases(); ++phase) {
        for (int slice = 0; slice < labels.slices(); ++slice) {
            const MaskView frame = labels.frame(slice, phase);
            for (std::size_t i = 0; i < any.size(); ++i) any[i] |= frame.data[i];
        }
    }
    return boundingRegion(any, margin);
}

}  // namespace myofield
