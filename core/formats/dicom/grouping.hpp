#pragma once

#include "core/formats/dicom/frame.hpp"

namespace myofield::dicom {

/// Sorts frames by what may share a stack: patient, study, kind, orientation, matrix and spacing,
/// and being part of a cine or not. A frame that was copied in twice appears once.
std::vector<FrameList> groupFrames(const std::vector<Frame>& frames);

/// Frames in one plane.
struct Plane {
    double depthMm = 0;  ///< along the normal
    FrameList frames;
};

/// A group's planes, ascending along its normal.
std::vector<Plane> planesOf(const FrameList& group);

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

std::vector<FrameList> splitBySeries(const FrameList& frames);

}  // namespace myofield::dicom
