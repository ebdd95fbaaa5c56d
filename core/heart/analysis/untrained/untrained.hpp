#pragma once

#include "core/heart/analysis/stage_times.hpp"

namespace myofield::analysis {

/// The analysis by wall searches, which needs no model. It starts in the first phase, which should
/// be ED. Its result has no labels if the run was cancelled.
Result searchWalls(const Request& request, const Run& run);

/// The same for a stack whose beat starts anywhere, and whose slices run either way.
Result analyzeUntrained(const Request& request, const Run& run);

}  // namespace myofield::analysis
