#pragma once

#include <vector>

#include "core/formats/dicom/takes.hpp"

namespace myofield::dicom {

/// Sets each stack's view, and puts the original short-axis cine first, else the largest stack.
void classifyAndOrder(std::vector<Candidate>& stacks);

}  // namespace myofield::dicom
