#pragma once

#include "core/heart/analysis/heart.hpp"

namespace myofield::analysis {

/// Decides for each phase which slices lie between the mitral valve and the apex.
void decideLeftExtent(Heart& heart, int threads);
/// Drops the right ventricle from the slices that cut the atrium, or the fat beyond its apex.
void decideRightExtent(Heart& heart, int threads);

}  // namespace myofield::analysis
