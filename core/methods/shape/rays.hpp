#pragma once

#include <vector>

#include "core/base/image.hpp"
#include "core/base/points.hpp"

// Learns from one point how bright, how large and where the region around it is.
namespace myofield::shape {

/// A slice, negated if need be so that the region is brighter than its rim.
struct Relief {
    ImageView<const float> image;
    Spacing spacing;
    float sign = 1;
    float floor = 0;  ///< about the least that at() gives anywhere

    float at(ImagePoint p) const {
        return sign * sampleLinear(image, static_cast<float>(p.x), static_cast<float>(p.y));
    }
    ImagePoint along(ImagePoint from, double angle, double lengthMm) const {
        return {from.x + lengthMm * std::cos(angle) / spacing.x,
                from.y + lengthMm * std::sin(angle) / spacing.y};
    }
};

/// A region, as rays from a point within it see it. Levels are the relief's.
struct Pool {
    ImagePoint centre;
    std::vector<double> radiiMm;  ///< where each ray leaves it; infinite if none does
    double radiusMm = 0;          ///< their median
    double inside = 0;
    double rim = 0;    ///< just beyond its edge
    double level = 0;  ///< the threshold between the two

    double angleOf(std::size_t ray) const;
    /// Whether most rays met an edge.
    bool bounded() const { return std::isfinite(radiusMm) && inside > rim; }
    /// The median difference between a ray and the radius, as a share of the radius.
    double unevenness() const;
};

Pool poolAt(const Relief& relief, ImagePoint seed);
/// Measures the levels of a bounded pool afresh, then casts its rays from `centre`.
Pool seenFrom(const Relief& relief, Pool pool, ImagePoint centre);
/// For a roundish region: the same, seen from its centre.
Pool centredPool(const Relief& relief, ImagePoint seed);

}  // namespace myofield::shape
