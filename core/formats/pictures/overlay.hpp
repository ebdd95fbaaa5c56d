#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/stack.hpp"

namespace myofield::io {

struct Rgb {
    std::uint8_t red = 0;
    std::uint8_t green = 0;
    std::uint8_t blue = 0;
    bool operator==(const Rgb&) const = default;
};

Rgb labelColour(Label label);

/// The values that are shown as black and as white.
struct GreyRange {
    double black = 0;
    double white = 1;
};

/// From the 0.5th to the 99.5th percentile.
GreyRange automaticRange(std::span<const float> values);

/// One frame and what to draw on it. Every image has the frame's size, or is empty.
struct Overlay {
    ImageView<const float> image;
    Spacing spacing;
    std::optional<GreyRange> range;  ///< by default, automaticRange of the part shown
    bool inverted = false;
    Region region;                 ///< the part to show; all of it if empty
    MaskView labels;               ///< whole-heart labels, tinted and outlined
    ImageView<const float> field;  ///< 0 to 1, tinted, and outlined at one half
    std::vector<ImagePoint> seeds;
    double opacity = 0.25;  ///< of the tints

    /// That frame of the stack, with nothing on it yet.
    static Overlay of(const Stack& stack, int slice, int phase);
};

/// Square pixels, `side` of them along the frame's longer side.
Image<Rgb> renderOverlay(const Overlay& overlay, int side = 768);
/// The same with the image alone, as grey levels.
Image<std::uint8_t> renderGrey(const Overlay& overlay, int side);
/// Row by row; without `columns`, about as wide as a screen's shape suits.
Image<Rgb> renderContactSheet(std::span<const Overlay> frames, int side = 320, int columns = 0);

/// As PNG or TIFF, by the name.
std::string encodeOverlay(const std::string& path, const Image<Rgb>& picture);

}  // namespace myofield::io
