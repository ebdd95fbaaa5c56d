#pragma once

#include "core/dicom/frame.hpp"

namespace myofield::dicom {

/// The stack of one group from groupFrames().
Stack buildStack(const FrameList& group, int threads);

}  // namespace myofield::dicom
