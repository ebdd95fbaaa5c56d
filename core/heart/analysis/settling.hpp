#pragma once

#include "core/heart/analysis/analysis.hpp"
#include "core/methods/phasefield/forcing.hpp"

namespace myofield::analysis {

using LabelView = ImageView<std::uint8_t>;

/// A frame is drawn in layers, each of which covers the one before. The myocardium's layer is all
/// that the outer border holds.
inline constexpr std::array<Label, 3> layers{RvCavity, LvMyocardium, LvCavity};

/// One border that the phase field is to settle.
struct Layer {
    Region region;  ///< empty if the frame lacks this layer
    SliceHints hints;
    phasefield::Problem problem;

    Layer() = default;
    /// The strokes overrule the drive.
    Layer(Region where, Image<float> drive, SliceHints strokes, Spacing spacing);
};

using Layers = std::array<Layer, layers.size()>;

/// Lets every front come to rest, in one batch, and draws each frame over the image at its
/// place in `into`. The wall encloses the cavity.
Summary settle(std::vector<Layers> frames, std::span<const LabelView> into, Spacing spacing,
               const Backend& backend, RunControl& control);

/// Turns whatever else touches the LV cavity within `region` into myocardium.
void encloseCavity(LabelView labels, Region region);

}  // namespace myofield::analysis
