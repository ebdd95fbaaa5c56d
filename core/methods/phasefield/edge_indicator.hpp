#pragma once

#include "core/base/image.hpp"

namespace myofield::phasefield {

/// g = 1 / (1 + lambda |grad(G_sigma * I)|^2), with sigma and the steps in one unit of length.
Image<float> edgeIndicator(ImageView<const float> image, double sigma, double lambda, double stepX,
                           double stepY);

}  // namespace myofield::phasefield
