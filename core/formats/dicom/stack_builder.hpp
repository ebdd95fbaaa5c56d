#pragma once

#include "core/formats/dicom/allowance.hpp"
#include "core/formats/dicom/cycle.hpp"

namespace myofield::dicom {

/// The take to show in one slice.
struct ChosenTake {
    double depthMm = 0;  ///< along the normal of the lead frame
    const Cycle* cycle = nullptr;
};

struct BuiltStack {
    Stack stack;
    std::vector<const Cycle*> takes;  ///< by slice
    FrameList shown;
};

/// One stack of those takes, which ascend in depth. It has the grid that most of them have, and
/// the others are resampled to that. `lead` gives the subject and the description.
BuiltStack buildStack(std::vector<ChosenTake> takes, const Frame& lead, Allowance& allowance,
                      int threads);

}  // namespace myofield::dicom
