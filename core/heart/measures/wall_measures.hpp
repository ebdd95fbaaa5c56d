#pragma once

#include <vector>

#include "core/base/stack.hpp"
#include "core/heart/segments/segments.hpp"

namespace myofield::study {

/// For each of the phases, each segment's mean thickness along rays from the cavity's centre; NaN
/// without a wall. The layout may be that of another phase.
std::vector<std::vector<double>> wallThicknessMm(const LabelVolume& labels,
                                                 std::span<const int> phases, SegmentLayout layout,
                                                 int threads = 1);

/// The places in one frame of the LV cavity's pixels that are nearer the wall's signal than the
/// blood's.
std::vector<std::size_t> papillaryPixels(ImageView<const float> image, MaskView labels);

}  // namespace myofield::study
