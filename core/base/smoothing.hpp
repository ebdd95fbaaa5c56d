#pragma once

#include "core/base/image.hpp"

namespace myofield {

/// The 2r + 1 taps of a Gaussian cut at three sigmas, with a sum of 1.
std::vector<float> gaussianTaps(double sigma);

/// Sigmas are in pixels, and may be zero. The border pixels extend outwards.
Image<float> gaussianBlur(ImageView<const float> image, double sigmaX, double sigmaY);

}  // namespace myofield
