#pragma once

#include "core/base/stack.hpp"

namespace myofield::analysis {

/// Whether the labelled LV cavity differs from its wall in that phase by more than noise would.
bool cavityStandsOut(const Stack& stack, const LabelVolume& labels, int phase, int threads = 1);

}  // namespace myofield::analysis
