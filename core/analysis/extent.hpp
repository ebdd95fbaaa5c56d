#pragma once

#include "core/analysis/heart.hpp"

namespace myofield::analysis {

/// The share of the way around at which muscle lies behind the cavity.
float wallShare(const wall::Slice& image, const wall::Walls& walls);

/// Decides for each phase which slices lie between the mitral valve and the apex.
void decideLeftExtent(Heart& heart, int threads);
/// Drops the right ventricle from the slices that cut the atrium instead.
void decideRightExtent(Heart& heart);

}  // namespace myofield::analysis
