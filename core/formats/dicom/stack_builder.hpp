#pragma once

#include "core/formats/dicom/allowance.hpp"
#include "core/formats/dicom/frame.hpp"

namespace myofield::dicom {

/// The stack of one group from groupFrames().
Stack buildStack(const FrameList& group, Allowance& allowance, int threads);

}  // namespace myofield::dicom
