#pragma once

#include "core/base/geometry.hpp"
#include "core/base/image.hpp"

namespace myofield::dicom {

/// Fills `target` by bilinear interpolation, with zeros beyond the source's edge. A source that is
/// tilted is projected onto the target's plane.
void resample(ImageView<const float> source, const ImageGrid& sourceGrid, ImageView<float> target,
              const ImageGrid& targetGrid);

}  // namespace myofield::dicom
