#pragma once

#include "core/heart/analysis/stage_times.hpp"

namespace myofield::analysis {

/// Puts the reader's corrected frames and strokes into the proposed labels, and moves the borders
/// of the frames around them in the same sense.
void followReader(LabelVolume& labels, bool baseFirst, const Request& request, const Run& run);

}  // namespace myofield::analysis
