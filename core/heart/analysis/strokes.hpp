#pragma once

#include "core/heart/analysis/analysis.hpp"

namespace myofield::analysis {

/// resolveFrame() for a frame whose labels are `before`. It does not read the request's labels, so
/// a caller need not copy a whole study's for each stroke.
Mask resolveFrame(const Request& request, FrameIndex frame, MaskView before,
                  const Backend& backend);

}  // namespace myofield::analysis
