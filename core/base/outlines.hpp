#pragma once

#include "core/base/image.hpp"
#include "core/base/points.hpp"

namespace myofield {

/// A mask as a field without stair steps, which still exceeds one half at exactly its pixels.
Image<float> smoothField(MaskView mask);

/// The contours of that field: filling them gives the mask again.
std::vector<Contour> smoothOutlines(MaskView mask);

}  // namespace myofield
