#pragma once

#include "core/methods/wall/walls.hpp"

// What a drawn outline of a blood pool says, set against what the image says.
namespace myofield::wall {

/// One connected part of a drawing.
struct DrawnOutline {
    Contour contour;
    Region region;       ///< of the slice; it holds the outline and some 10 mm around it
    Image<float> depth;  ///< over `region`: mm inside the outline, negative outside

    bool holds(ImagePoint point) const;
    /// The pixel farthest inside.
    ImagePoint deepest() const;
    /// Of the circle with the same area.
    float radiusMm(Spacing spacing) const;
};

/// Holes are filled.
std::vector<DrawnOutline> outlinesOf(MaskView drawn, Spacing spacing);

/// The outline's depth once it has moved towards the blood's edge beside it. It keeps the shape
/// that was drawn, and moves by about a pixel at the most.
Image<float> depthAtNearestEdge(const Slice& slice, const DrawnOutline& outline);

enum class OutlineRole {
    FollowsEdge,     ///< it is a better guess at the border than a search's
    PointsOutWalls,  ///< it is rough, and the search found a clear wall elsewhere
    Unsupported,     ///< it lies on no edge, but the search found nothing clear either
};

/// `walls` are what a search found from inside the outline.
OutlineRole roleOf(const Slice& slice, const DrawnOutline& outline, const Walls& walls);

}  // namespace myofield::wall
