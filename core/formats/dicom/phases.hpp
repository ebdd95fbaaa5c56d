#pragma once

#include "core/formats/dicom/allowance.hpp"
#include "core/formats/dicom/cycle.hpp"

namespace myofield::dicom {

/// The phases that all slices of a stack share.
struct PhaseTable {
    std::vector<FrameList> frames;  ///< by slice, then by phase
    std::vector<double> timesMs;    ///< empty if unknown
    std::vector<std::string> warnings;
};

/// Gives every slice the number of phases that most have. A phase that a slice lacks shows its
/// nearest frame. `image` is the size of the stack's frames.
PhaseTable alignPhases(const std::vector<const Cycle*>& slices, const Extent& image,
                       Allowance& allowance);

}  // namespace myofield::dicom
