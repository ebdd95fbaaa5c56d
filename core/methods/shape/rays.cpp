#include "core/methods/shape/rays.hpp"

#include <numbers>

#include "core/base/statistics.hpp"

namespace myofield::shape {

namespace {

constexpr double edgeShare = 0.5;   // of the way from the rim to the inside
constexpr double firstShare = 0.6;  // the same from the floor, until the rim is known
constexpr double insideRank = 0.6;

constexpr int rayCount = 60;
constexpr double speckMm = 6;  // a papillary muscle that the point may have fallen on

double rayStepMm(const Relief& relief) {
    return std::min(relief.spacing.x, relief.spacing.y) / 2;
}

double distanceToEdge(const Relief& relief, ImagePoint from, double angle, double level) {
    const ImagePoint stride = relief.along({}, angle, rayStepMm(relief));
    bool entered = false;
    for (int step = 1;; ++step) {
        const ImagePoint point{from.x + step * stride.x, from.y + step * stride.y};
        const PixelIndex pixel = nearestPixel(point);
        if (!relief.image.contains(pixel.x, pixel.y)) return HUGE_VAL;
        const bool inside = relief.at(point) > level;
        if (!inside && (entered || step * rayStepMm(relief) > speckMm)) {
            return step * rayStepMm(relief);
        }
        entered |= inside;
    }
}

void castRays(const Relief& relief, Pool& pool) {
    pool.radiiMm.resize(rayCount);
    for (int ray = 0; ray < rayCount; ++ray) {
        pool.radiiMm[ray] = distanceToEdge(relief, pool.centre, pool.angleOf(ray), pool.level);
    }
    pool.radiusMm = median(pool.radiiMm);
}

/// Medians over the rays, so that those which leak do not count.
void measureLevels(const Relief& relief, Pool& pool) {
    constexpr int probes = 8;
    const double rimMm = std::max(6.0, 8 * rayStepMm(relief));
    std::vector<float> insides;
    std::vector<float> rims;
    for (int ray = 0; ray < rayCount; ++ray) {
        const double edge = pool.radiiMm[ray];
        if (!std::isfinite(edge)) continue;
        const auto at = [&](double lengthMm) {
            return relief.at(relief.along(pool.centre, pool.angleOf(ray), lengthMm));
        };
        float lowest = HUGE_VALF;
        for (int probe = 1; probe <= probes; ++probe) {
            insides.push_back(at(0.8 * std::min(edge, pool.radiusMm) * probe / probes));
            lowest = std::min(lowest, at(edge + rimMm * probe / probes));
        }
        rims.push_back(lowest);
    }
    pool.inside = quantile(insides, insideRank);
    pool.rim = median(rims);
    pool.level = pool.rim + edgeShare * (pool.inside - pool.rim);
}

/// A circle's radii from a point off its centre vary as the offset's cosine.
ImagePoint betterCentre(const Relief& relief, const Pool& pool) {
    const double most = 0.4 * pool.radiusMm;
    ImagePoint centre = pool.centre;
    for (int ray = 0; ray < rayCount; ++ray) {
        const double excess = std::clamp(pool.radiiMm[ray] - pool.radiusMm, -most, most);
        centre = relief.along(centre, pool.angleOf(ray), 2 * excess / rayCount);
    }
    return centre;
}

}  // namespace

double Pool::angleOf(std::size_t ray) const {
    return 2 * std::numbers::pi * static_cast<double>(ray) / static_cast<double>(radiiMm.size());
}

double Pool::unevenness() const {
    std::vector<double> differences = radiiMm;
    for (double& value : differences) value = std::abs(value / radiusMm - 1);
    return median(differences);
}

Pool poolAt(const Relief& relief, ImagePoint seed) {
    std::vector<float> nearby(rayCount);
    for (int i = 0; i < rayCount; ++i) {
        constexpr double goldenAngle = 2.39996;
        nearby[i] =
            relief.at(relief.along(seed, goldenAngle * i, speckMm * std::sqrt(1.0 * i / rayCount)));
    }
    Pool pool{.centre = seed, .inside = quantile(nearby, 0.75), .rim = relief.floor};
    pool.level = pool.rim + firstShare * (pool.inside - pool.rim);
    castRays(relief, pool);
    return pool.bounded() ? seenFrom(relief, pool, seed) : pool;
}

Pool seenFrom(const Relief& relief, Pool pool, ImagePoint centre) {
    measureLevels(relief, pool);
    pool.centre = centre;
    castRays(relief, pool);
    return pool;
}

Pool centredPool(const Relief& relief, ImagePoint seed) {
    constexpr int rounds = 6;
    Pool pool = poolAt(relief, seed);
    for (int round = 0; round < rounds && pool.bounded(); ++round) {
        Pool moved = seenFrom(relief, pool, betterCentre(relief, pool));
        if (!moved.bounded()) break;
        pool = std::move(moved);
    }
    return pool;
}

}  // namespace myofield::shape
