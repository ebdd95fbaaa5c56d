#pragma once

#include <span>

#include "core/formats/dicom/frame.hpp"

namespace myofield::dicom {

/// One acquisition of one slice: its frames through the heartbeat.
struct Cycle {
    FrameList frames;
    std::vector<double> marks;      ///< each frame's place in the heartbeat, strictly ascending
    std::optional<PhaseMark> kind;  ///< empty if only the instance numbers give an order

    int size() const { return static_cast<int>(frames.size()); }
};

struct ChosenCycle {
    Cycle cycle;
    bool repeated = false;  ///< the slice was acquired more than once
    bool latest = true;     ///< false if the last attempt was broken off, and passed over
};

void sortByAcquisition(std::span<const Frame*> frames);

/// The last acquisition among the frames of one plane.
ChosenCycle chooseCycle(const FrameList& plane);

}  // namespace myofield::dicom
