#pragma once

#include <optional>
#include <span>

#include "core/base/points.hpp"
#include "core/base/volume.hpp"

namespace myofield {

/// 1 where the field exceeds `level`.
Mask threshold(ImageView<const float> field, float level = 0.5F);
LabelVolume threshold(const Volume<float>& field, float level = 0.5F);
Mask maskOfLabel(MaskView labels, std::uint8_t label);
Image<float> toField(MaskView mask);

std::size_t countInside(std::span<const std::uint8_t> mask);
std::size_t countLabel(std::span<const std::uint8_t> labels, std::uint8_t label);
bool holdsLabel(std::span<const std::uint8_t> labels, std::uint8_t label);
/// Over the pixels that equal `label`, or without one all that are not zero. 1 if both are empty.
double dice(std::span<const std::uint8_t> a, std::span<const std::uint8_t> b,
            std::optional<std::uint8_t> label = std::nullopt);
std::optional<ImagePoint> centroid(MaskView mask);
/// The smallest region that holds the mask, widened by `margin` but kept within the image.
Region boundingRegion(MaskView mask, int margin = 0);
/// The same two for the pixels with one label.
std::optional<ImagePoint> centroidOfLabel(MaskView labels, std::uint8_t label);
Region regionOfLabel(MaskView labels, std::uint8_t label, int margin = 0);

/// The 4-connected parts of `mask` that hold one of `seeds`.
Mask connectedTo(MaskView mask, std::span<const PixelIndex> seeds);
Mask withHolesFilled(MaskView mask);

/// Each pixel's exact distance to the nearest pixel of the mask, in millimetres. It exceeds the
/// image's diagonal everywhere if the mask is empty.
Image<float> distanceTo(MaskView mask, Spacing spacing = {});
/// The distance to the mask's outline, in millimetres, positive inside.
Image<float> signedDistance(MaskView mask, Spacing spacing = {});

}  // namespace myofield
