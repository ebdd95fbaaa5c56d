#pragma once

#include "core/heart/analysis/heart.hpp"
#include "core/heart/analysis/settling.hpp"

namespace myofield::analysis {

/// Lets the phase field settle on every border of `frames` under the strokes, in one batch, and
/// draws each frame into the blank image at its place in `into`.
Summary labelFrames(const Heart& heart, std::span<const FrameIndex> frames,
                    std::span<const LabelView> into, const Backend& backend, RunControl& control);

/// The borders as they stand, without the phase field.
LabelVolume sketchLabels(const Heart& heart, int threads);

}  // namespace myofield::analysis
