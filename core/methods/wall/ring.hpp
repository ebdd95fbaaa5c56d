#pragma once

#include <array>

#include "core/base/image.hpp"
#include "core/base/points.hpp"

namespace myofield::wall {

inline constexpr int rays = 64;
/// One value for each ray, clockwise on the screen from the x axis.
using PerRay = std::array<float, rays>;

/// One slice and the size of its pixels.
struct Slice {
    ImageView<const float> pixels;
    Spacing spacing;
    /// A sector of rays whose pixels say nothing, as where the wall is hidden.
    int blindFrom = 0;
    int blindCount = 0;

    MYOFIELD_HD bool blind(int ray) const { return ((ray - blindFrom) & (rays - 1)) < blindCount; }
    /// The ray itself, or the opposite one if it is blind.
    MYOFIELD_HD int seeing(int ray) const { return blind(ray) ? ray ^ (rays / 2) : ray; }
};

/// An outline that every ray from its centre crosses once.
struct Ring {
    ImagePoint centre;
    PerRay radii{};  ///< mm

    static Ring circle(ImagePoint centre, float radiusMm);
    /// The farthest crossing of `contour` on each ray; 0 where a ray misses it.
    static Ring of(const Contour& contour, ImagePoint centre, Spacing spacing);
    /// The same about the mean of its points.
    static Ring around(const Contour& contour, Spacing spacing);

    Contour contour(Spacing spacing) const;
    ImagePoint centroid(Spacing spacing) const;
    /// The same outline, seen from another point.
    Ring about(ImagePoint point, Spacing spacing) const;
    /// With every radius longer by that much, or shorter, but at least half a millimetre.
    Ring grown(float mm) const;
    float areaMm2() const;
    /// Of the circle with the same area.
    float radiusMm() const;
    /// 0 for a circle, and 0.25 for an ellipse twice as long as it is wide.
    float ovalness() const;
    /// How far `point` lies inside the outline along its ray, in mm; negative outside.
    float depthOf(ImagePoint point, Spacing spacing) const;
};

inline ImagePoint between(ImagePoint from, ImagePoint to, double share) {
    return {from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)};
}
/// The centres and the radii, each `share` of the way from one ring to the other.
Ring between(const Ring& from, const Ring& to, float share);

ImagePoint alongRay(ImagePoint centre, int ray, double radiusMm, Spacing spacing);
float sampleRay(const Slice& slice, ImagePoint centre, int ray, double radiusMm);
/// The ray, with a fraction, that runs from `centre` through `point`.
float rayThrough(ImagePoint centre, ImagePoint point, Spacing spacing);

/// Ring::depthOf at each pixel of `region`, many times faster than one by one.
Image<float> depthMap(const Ring& ring, Region region, Spacing spacing);

/// Keeps the Fourier harmonics up to `order`, which is 10 at most: 0 is the mean, and 2 about an
/// ellipse.
PerRay lowPass(const PerRay& values, int order);

/// A value for each ray, from a function of the ray.
template <class Rule>
PerRay perRay(Rule rule) {
    PerRay values;
    for (int ray = 0; ray < rays; ++ray) values[ray] = static_cast<float>(rule(ray));
    return values;
}

}  // namespace myofield::wall
