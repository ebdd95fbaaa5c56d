#pragma once

#include "core/heart/analysis/heart.hpp"

namespace myofield::analysis {

using LabelView = ImageView<std::uint8_t>;

/// Lets the phase field settle on every border of `frames` under the strokes, in one batch, and
/// draws each frame into the blank image at its place in `into`.
Summary labelFrames(const Heart& heart, std::span<const FrameIndex> frames,
                    std::span<const LabelView> into, const Backend& backend, RunControl& control);

/// The borders as they stand, without the phase field.
LabelVolume sketchLabels(const Heart& heart, int threads);

/// Turns whatever else touches the LV cavity within `region` into myocardium.
void encloseCavity(LabelView labels, Region region);

}  // namespace myofield::analysis
