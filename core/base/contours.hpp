#pragma once

#include <span>

#include "core/base/image.hpp"
#include "core/base/points.hpp"

namespace myofield {

/// The closed sub-pixel outlines of where `field` exceeds `level`. Outer ones have a positive
/// signedArea and holes a negative one.
std::vector<Contour> traceContours(ImageView<const float> field, float level = 0.5F);

/// In square pixels; positive for a contour that runs clockwise on the screen.
double signedArea(const Contour& contour);
Contour convexHull(std::vector<ImagePoint> points);
/// The distance in millimetres from `point` to the nearest place on the segment.
double distanceToSegment(ImagePoint point, ImagePoint from, ImagePoint to, Spacing spacing = {});

/// Sets the pixels whose centres lie inside `contour`, by the even-odd rule.
void fillPolygon(const Contour& contour, std::uint8_t value, ImageView<std::uint8_t> mask);
/// Sets the pixels within `radiusMm` of the open path, and always those nearest its points.
void paintStroke(std::span<const ImagePoint> path, double radiusMm, Spacing spacing,
                 std::uint8_t value, ImageView<std::uint8_t> mask);

}  // namespace myofield
