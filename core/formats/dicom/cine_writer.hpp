#pragma once

#include <string>

#include "core/base/stack.hpp"

namespace myofield::dicom {

/// Writes one classic MR file per slice and phase into `folder`, which must exist: geometry, phase
/// times, heart rate, subject and description included. Whole values that fit 16 bits are stored
/// exactly; others are scaled to 16 bits. The same stack always gets the same UIDs.
void writeCine(const Stack& stack, const std::string& folder);
/// The same for each stack of a study, as the series of one exam in one frame of reference.
void writeCines(const Study& study, const std::string& folder);

}  // namespace myofield::dicom
