#pragma once

#include <algorithm>

#include "core/formats/dicom/frame.hpp"

namespace myofield::dicom {

/// Frames in one plane.
struct Plane {
    double depthMm = 0;  ///< along the normal
    FrameList frames;
};

/// The planes of frames that share a grid, ascending along its normal.
std::vector<Plane> planesOf(const FrameList& frames);

/// Whether matrix, pixel size and orientation agree, up to the rounding in headers.
bool sameGrid(const Frame& a, const Frame& b);

/// Splits frames by a key, in the key's order.
template <class KeyOf>
std::vector<FrameList> splitBy(FrameList frames, KeyOf keyOf) {
    std::stable_sort(frames.begin(), frames.end(),
                     [&](const Frame* a, const Frame* b) { return keyOf(*a) < keyOf(*b); });
    std::vector<FrameList> parts;
    for (const Frame* frame : frames) {
        if (parts.empty() || keyOf(*parts.back().back()) != keyOf(*frame)) parts.emplace_back();
        parts.back().push_back(frame);
    }
    return parts;
}

}  // namespace myofield::dicom
