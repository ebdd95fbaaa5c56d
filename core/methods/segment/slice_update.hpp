#pragma once

#include "core/methods/segment/segmentation.hpp"

// After a stroke, a method that works slice by slice need only solve that slice again.
namespace myofield {

/// The request without the marks and the start of any other slice.
SegmentationRequest onlySlices(SegmentationRequest request, const std::vector<int>& slices);

/// Adds to `update` the slices of `earlier` that it lacks: their fields, and the entries of the
/// details' lists that name them as their "slice".
void keepOtherSlices(const SegmentationResult& earlier, SegmentationResult& update);

}  // namespace myofield
