#pragma once

#include <string>
#include <vector>

#include "core/base/image.hpp"
#include "core/base/points.hpp"

namespace myofield::shape {

/// One example, free of place and size: its centroid is at the origin, and its area is as spread
/// out as that of a disc of radius 1.
struct Shape {
    std::string name;
    /// Outer ones have a positive signedArea and holes a negative one.
    std::vector<Contour> outlines;

    int holes() const;
    /// The distance from the origin to its farthest point.
    double reach() const;
    bool operator==(const Shape&) const = default;
};

/// Where a region lies, and the radius of the disc whose area is as spread out.
struct Spread {
    ImagePoint centre;
    double radius = 0;
};

/// The radius is 0 if the outlines enclose nothing.
Spread spreadOf(const std::vector<Contour>& outlines);
/// The centre is in pixels and the radius in millimetres.
Spread spreadOfMask(MaskView mask, Spacing spacing);

// Each throws an Error if nothing is enclosed.
/// From outlines whose axes have the same unit.
Shape shapeOfOutlines(std::string name, std::vector<Contour> outlines);
/// Specks and pinholes are left out.
Shape shapeOfMask(std::string name, MaskView mask, Spacing spacing);
/// From outlines in pixels, which may cross. One inside another makes a hole.
Shape shapeOfDrawing(std::string name, std::vector<Contour> drawing, Spacing spacing);

Shape rotated(Shape shape, double angle);

// Each on `side` x `side` points that run from -halfWidth to halfWidth.
Mask silhouette(const Shape& shape, int side, double halfWidth);
/// The exact signed distance, positive inside.
Image<float> distanceMap(const Shape& shape, int side, double halfWidth);

}  // namespace myofield::shape
