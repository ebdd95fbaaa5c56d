#pragma once

#include <vector>

#include "core/base/stack.hpp"

namespace myofield::dicom {

/// Sets each stack's view, and puts the short-axis cine first, else the largest stack.
void classifyAndOrder(std::vector<Stack>& stacks);

}  // namespace myofield::dicom
