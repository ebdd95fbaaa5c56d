#pragma once

#include "core/formats/dicom/frame.hpp"

namespace myofield::dicom {

/// One take of one slice: its frames through the heartbeat.
struct Cycle {
    FrameList frames;
    std::vector<double> marks;      ///< each frame's place in the heartbeat, strictly ascending
    std::optional<PhaseMark> kind;  ///< empty if only the instance numbers give an order
    bool dynamic = false;           ///< the frames are one moment of successive heartbeats

    int size() const { return static_cast<int>(frames.size()); }
    const Frame& first() const { return *frames.front(); }
    /// The step from one mark to the next, where no frame is lost.
    double usualStep() const;
};

/// Every take among one series' frames in one plane. Each frame is in exactly one of them.
/// `usualCount` is the number of frames in most of the series' planes: 1 for stills.
std::vector<Cycle> takesOf(FrameList plane, int usualCount);

}  // namespace myofield::dicom
