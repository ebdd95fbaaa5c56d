#pragma once

#include "core/methods/segment/segmentation.hpp"

namespace myofield::shape {

/// The request, with the fitted shapes as its start and its prior. The prior is nearly certain a
/// few millimetres to either side of an outline, and leaves the outline itself to the image.
SegmentationRequest handedOver(SegmentationRequest request, const SegmentationFrame& fitted);

}  // namespace myofield::shape
