#include "core/methods/shape/region_target.hpp"

#include <algorithm>
#include <array>

#include "core/base/masks.hpp"

namespace myofield::shape {

namespace {

constexpr double neckShare = 0.2;  // of the region's radius

struct Sighting {
    Relief relief;
    Pool pool;
};

/// Blood is bright, so a dark region counts only if its edges are much nearer and no fainter.
std::optional<Sighting> regionAt(const CalmedSlice& slice, ImagePoint seed) {
    std::optional<Sighting> best;
    for (const float sign : {1.0F, -1.0F}) {
        const Pool pool = poolAt(slice.relief(sign), seed);
        const bool better = !best || (pool.radiusMm < best->pool.radiusMm / 2 &&
                                      pool.inside - pool.rim >= best->pool.inside - best->pool.rim);
        if (slice.distinct(pool) && better) {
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
    Mask outside(relief.image.columns, relief.image.rows);
    for (std::size_t i = 0; i < outside.size(); ++i) {
        outside[i] = relief.sign * relief.image.data[i] + (belief.empty() ? 0 : sway * belief[i]) <=
                     pool.level;
    }
    return distanceTo(outside, relief.spacing);
}

std::optional<PixelIndex> nearestInside(const Mask& mask, ImagePoint point, Spacing spacing,
                                        double reachMm) {
    std::optional<PixelIndex> nearest;
    for (int y = 0; y < mask.rows(); ++y) {
        for (int x = 0; x < mask.columns(); ++x) {
            if (mask(x, y) == 0 || std::abs(x - point.x) * spacing.x > reachMm ||
                std::abs(y - point.y) * spacing.y > reachMm)
                continue;
            const double distance = distanceMm({1.0 * x, 1.0 * y}, point, spacing);
            if (distance > reachMm) continue;
            reachMm = distance;
            nearest = {x, y};
        }
    }
    return nearest;
}

/// The cores within `region` grow back to the size that they have in `depth`.
Problem problemOfCores(const Mask& cores, Region region, const Image<float>& depth, float neckMm,
                       Spacing spacing) {
    const Image<float> fromCore = distanceTo(crop(cores.view(), region), spacing);
    Mask mask = threshold(crop(depth.view(), region), 0);
    for (std::size_t i = 0; i < mask.size(); ++i) mask[i] &= fromCore[i] <= 2 * neckMm;
    Problem problem = problemOfMask(mask, spacing);
    for (ImagePoint* point : {&problem.origin, &problem.start.centre}) {
        *point = {point->x + region.x, point->y + region.y};
    }
    return problem;
}

/// Lines and thin leaks are cut off by shrinking each region to its core.
std::optional<Reading> readingOfSighting(const Sighting& sighting, const Image<float>& belief,
                                         bool plainGround) {
    const Spacing spacing = sighting.relief.spacing;
    const Image<float> depth = depthInRegions(sighting, belief);
    const auto neckMm = static_cast<float>(neckShare * sighting.pool.radiusMm);
    const Mask cores = threshold(depth, neckMm);
    const auto anchor =
        nearestInside(cores, sighting.pool.centre, spacing, 2 * neckMm + spacing.x + spacing.y);
    if (!anchor) return std::nullopt;
    const Mask core = connectedTo(cores, std::array{*anchor});
    const auto around = [&](double marginMm) {
        return boundingRegion(core,
                              2 + static_cast<int>(marginMm / std::min(spacing.x, spacing.y)));
    };
    const double radiusMm = spreadOfMask(core, spacing).radius + neckMm;
    Reading reading{.own = problemOfCores(core, around(2 * neckMm), depth, neckMm, spacing),
                    .anchor = {1.0 * anchor->x, 1.0 * anchor->y}};
    const Region nearby = around(3 * radiusMm);
    const auto pixels = static_cast<double>(countInside(crop(cores.view(), nearby)));
    if (plainGround && pixels > 1.05 * static_cast<double>(countInside(core))) {
        reading.joined = problemOfCores(cores, nearby, depth, neckMm, spacing);
    }
    return reading;
}

bool solidAtCentre(const Problem& problem) {
    const ImagePoint centre = problem.start.centre;
    return sampleLinear(problem.distance, static_cast<float>(centre.x - problem.origin.x),
                        static_cast<float>(centre.y - problem.origin.y)) >
           0.3 * problem.start.radiusXMm;
}

}  // namespace

std::optional<Reading> readRegion(const CalmedSlice& slice, ImagePoint seed,
                                  const Image<float>& belief, Build build) {
    std::optional<Sighting> sighting = regionAt(slice, seed);
    if (!sighting) return std::nullopt;

    const bool plain = slice.twoToned();
    std::optional<Reading> reading = readingOfSighting(*sighting, belief, plain);
    if (reading && build == Build::Hollow && solidAtCentre(reading->own)) {
        // The seed is in the hole, so the object is its rim.
        auto& [relief, pool] = *sighting;
        const auto nearest = std::min_element(pool.radiiMm.begin(), pool.radiiMm.end());
        const ImagePoint beyond = relief.along(seed, pool.angleOf(nearest - pool.radiiMm.begin()),
                                               *nearest + 3 * slice.spacing().x);
        if (const auto rim = regionAt(slice, beyond))
            reading = readingOfSighting(*rim, belief, plain);
    }
    return reading;
}

}  // namespace myofield::shape
