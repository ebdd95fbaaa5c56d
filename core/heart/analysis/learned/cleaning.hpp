#pragma once

#include <optional>

#include "core/heart/analysis/learned/viewer.hpp"

namespace myofield::analysis {

/// Turns into background all that is not part of one heart in each phase. It is the heart with the
/// most LV, or with `near`, a point in the window, the one whose LV lies nearest to it.
void keepOneHeart(Prediction& seen, const Window& window, std::optional<ImagePoint> near,
                  int threads);

}  // namespace myofield::analysis
