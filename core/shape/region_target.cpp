#include "core/shape/region_target.hpp"

#include <algorithm>
#include <array>

#include "core/base/masks.hpp"

namespace myofield::shape {

namespace {

constexpr double neckShare = 0.2;  // of the region's radius
constexpr double plainShiftBound = 2;
constexpr double plainSizeBound = 3;

struct Sighting {
    Relief relief;
    Pool pool;
};

/// Blood is bright, so a dark region counts only if its edges are much nearer.
std::optional<Sighting> regionAt(const CalmedSlice& slice, ImagePoint seed) {
    std::optional<Sighting> best;
    for (const float sign : {1.0F, -1.0F}) {
        const Pool pool = poolAt(slice.relief(sign), seed);
        if (slice.distinct(pool) && (!best || pool.radiusMm < best->pool.radiusMm / 2)) {
            best = {slice.relief(sign), pool};
        }
    }
    return best;
}

/// Each pixel's distance from what does not belong, in mm.
Image<float> depthInRegions(const Sighting& sighting, const Image<float>& belief) {
    const auto& [relief, pool] = sighting;
    // Where the user is certain, that outweighs the whole contrast.
    const double sway = 2 * (pool.inside - pool.rim);
    Mask outside(belief.columns(), belief.rows());
    for (std::size_t i = 0; i < outside.size(); ++i) {
        outside[i] = relief.sign * relief.image.data[i] + sway * belief[i] <= pool.level;
    }
    return distanceTo(outside, relief.spacing);
}

std::optional<PixelIndex> nearestInside(const Mask& mask, ImagePoint point, Spacing spacing,
                                        double reachMm) {
    std::optional<PixelIndex> nearest;
    for (int y = 0; y < mask.rows(); ++y) {
        for (int x = 0; x < mask.columns(); ++x) {
            if (mask(x, y) == 0 || std::abs(x - point.x) * spacing.x > reachMm) continue;
            const double distance = distanceMm({1.0 * x, 1.0 * y}, point, spacing);
            if (distance > reachMm) continue;
            reachMm = distance;
            nearest = {x, y};
        }
    }
    return nearest;
}

/// Lines and thin leaks are cut off: the region is shrunk to its core, which then grows back.
std::optional<Problem> problemOfSighting(const Sighting& sighting, const Image<float>& belief,
                                         bool withOtherParts) {
    const Spacing spacing = sighting.relief.spacing;
    const Image<float> depth = depthInRegions(sighting, belief);
    const auto neckMm = static_cast<float>(neckShare * sighting.pool.radiusMm);
    const Mask cores = threshold(depth, neckMm);
    const auto anchor =
        nearestInside(cores, sighting.pool.centre, spacing, 2 * neckMm + spacing.x + spacing.y);
    if (!anchor) return std::nullopt;
    const Mask core = connectedTo(cores, std::array{*anchor});
    const Spread own = spreadOfMask(core, spacing);
    const double radius = own.radius + neckMm;

    const double marginMm = (withOtherParts ? 3 : 1) * radius;
    const Region region =
        boundingRegion(core, 2 + static_cast<int>(marginMm / std::min(spacing.x, spacing.y)));
    const ImagePoint origin{1.0 * region.x, 1.0 * region.y};
    const Image<float> fromCore =
        distanceTo(crop((withOtherParts ? cores : core).view(), region), spacing);
    Mask mask = threshold(crop(depth.view(), region), 0);
    for (std::size_t i = 0; i < mask.size(); ++i) mask[i] &= fromCore[i] <= 2 * neckMm;
    Problem problem{.distance = signedDistance(mask, spacing),
                    .origin = origin,
                    .pixel = spacing,
                    .spacing = spacing,
                    .start = {own.centre, radius, radius},
                    .anchor = ImagePoint{1.0 * anchor->x, 1.0 * anchor->y}};
    if (!withOtherParts) return problem;
    const Spread all = spreadOfMask(mask, spacing);
    problem.bounds = {.shift = plainShiftBound, .size = plainSizeBound};
    problem.otherStart = {{origin.x + all.centre.x, origin.y + all.centre.y}, all.radius};
    return problem;
}

bool solidAtCentre(const Problem& problem) {
    const ImagePoint centre = problem.start.centre;
    return sampleLinear(problem.distance, static_cast<float>(centre.x - problem.origin.x),
                        static_cast<float>(centre.y - problem.origin.y)) >
           0.3 * problem.start.radiusXMm;
}

}  // namespace

std::optional<Problem> regionProblem(const CalmedSlice& slice, ImagePoint seed,
                                     const Image<float>& belief, Build build) {
    std::optional<Sighting> sighting = regionAt(slice, seed);
    if (!sighting) return std::nullopt;
    // On a plain ground, what lies nearby may be the rest of the object, beyond something in front.
    const bool plain = slice.twoToned();
    std::optional<Problem> problem = problemOfSighting(*sighting, belief, plain);
    if (problem && build == Build::Hollow && solidAtCentre(*problem)) {
        // The seed is in the hole, so the object is its rim.
        auto& [relief, pool] = *sighting;
        const auto nearest = std::min_element(pool.radiiMm.begin(), pool.radiiMm.end());
        const ImagePoint beyond = relief.along(seed, pool.angleOf(nearest - pool.radiiMm.begin()),
                                               *nearest + 3 * slice.spacing().x);
        if (const auto rim = regionAt(slice, beyond))
            problem = problemOfSighting(*rim, belief, plain);
    }
    return problem;
}

}  // namespace myofield::shape
