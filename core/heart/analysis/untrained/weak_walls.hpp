#pragma once

#include "core/heart/analysis/heart.hpp"

namespace myofield::analysis {

/// Where the wall is much fainter than in the middle slice, fits the library of cavity shapes to
/// the frame's bright pixels, all in one batch, and moves the inner border towards the fit.
void supportWeakWalls(Heart& heart, const Backend& backend, RunControl& control);

}  // namespace myofield::analysis
