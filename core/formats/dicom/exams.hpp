#pragma once

#include "core/formats/dicom/takes.hpp"

namespace myofield::dicom {

/// Sets the exam of each stack, and warns all of them if there are several. The stacks are in
/// their final order.
void numberExams(std::vector<Candidate>& stacks);

}  // namespace myofield::dicom
