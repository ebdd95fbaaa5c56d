#pragma once

#include "core/base/geometry.hpp"
#include "core/base/image.hpp"

namespace myofield::motion {

/// Both images divided by the broad brightness that they share, in part. Bright tissue next to the
/// coil then outweighs the deeper heart less. There are none if either image is uniform.
std::vector<Image<float>> withLessShading(ImageView<const float> fixed,
                                          ImageView<const float> moving, Spacing spacing);

}  // namespace myofield::motion
