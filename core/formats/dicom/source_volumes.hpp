#pragma once

#include <vector>

#include "core/base/stack.hpp"

namespace myofield::dicom {

/// One phase of some slices of a stack, on the grid of the images that they came from.
struct SourceVolume {
    Stack stack;  ///< its pixels are blank
    LabelVolume labels;
    int firstSlice = 0;  ///< in the whole stack
    int lastSlice = 0;
};

/// Divides that phase into the pieces that other programs can show. OHIF draws a result on one
/// series, and needs the matrix of its images. dcmqi makes one regular volume of a SEG, whatever
/// its phases. So each piece has one series, one grid and slices in line, a whole number of steps
/// apart. Pieces without labels are left out. The stack must be from DICOM.
std::vector<SourceVolume> sourceVolumes(const Stack& stack, const LabelVolume& labels, int phase);

}  // namespace myofield::dicom
