#pragma once

#include <map>

#include "core/formats/dicom/cycle.hpp"

namespace myofield::dicom {

/// The parallel slices of one sequence, in one state, at one visit.
struct Group {
    const Frame* lead = nullptr;  ///< a frame of its main part, whose header speaks for it
    int phases = 1;               ///< of that part; 1 for stills
    /// Every take of each slice, by the depth of its centre along the lead's normal.
    std::map<double, std::vector<Cycle>> slices;
    bool replanned = false;  ///< the whole of it was acquired again, on other planes
};

/// Sorts frames into groups. Each frame is in exactly one take, unless it is a copy of another.
std::vector<Group> groupFrames(const std::vector<Frame>& frames);

}  // namespace myofield::dicom
