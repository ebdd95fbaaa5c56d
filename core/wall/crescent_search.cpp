#include "core/wall/crescent_search.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/contours.hpp"
#include "core/base/statistics.hpp"
#include "core/wall/closed_path.hpp"

namespace myofield::wall {
namespace {

constexpr int crescentSamples = 80;  // 1 mm apart
constexpr int longestJump = 12;

// Costs are for one mm of one ray, in intensities scaled so that muscle is 0 and blood 1.
constexpr float poolFrom = 0.16F;
constexpr float darkInPool = 0.15F;
constexpr float brightInPool = 0.06F;

constexpr float valleyPrice = 1.0F;
constexpr float valleyNoise = 0.03F;
constexpr float ripplesIgnored = 2.0F;
constexpr float shallowestValley = 0.07F;
constexpr float valleyGain = 1.5F;  // makes up for what those three take off a true dark line
constexpr float freeWallGain = 1.0F;
constexpr float freeWallTop = 0.8F;
constexpr float jumpPrice = 0.02F;
constexpr float jumpSquarePrice = 0.003F;
constexpr float widestHalfAngle = 15.0F;  // in rays of the left ventricle
constexpr float behindPrice = 0.1F;
constexpr float poolRank = 0.7F;
constexpr float dimmestPool = 0.6F;

constexpr int crescentOrder = 10;
constexpr float freeWallMm = 0.8F;
constexpr float valleyClosing = 0.4F;
constexpr float gradedShare = 0.3F;
constexpr float deepestCentreMm = 8.0F;
constexpr float thinnestPoolMm = 6.0F;  // a layer of fat is thinner
constexpr float cleanFreeWallMm = 0.15F;
constexpr float valleyRaising = 1.5F;
constexpr float mostRaised = 0.5F;
constexpr float dimInPool = 0.02F;
constexpr float dimLayerMm = 8.0F;
constexpr float dimLayer = 0.7F;
constexpr float septumMm = 3.0F;
constexpr float poolBeliefWeight = 1.0F;
constexpr float leastPoolMm2 = 20.0F;

/// Calls `visit(point, area)` on a polar grid over the outline's part outside `left`.
template <class Visit>
void overCrescent(const Ring& outline, const Ring& left, Spacing spacing, Visit visit) {
    constexpr int steps = 12;
    for (int ray = 0; ray < rays; ++ray) {
        const float step = outline.radii[ray] / steps;
        for (int i = 0; i < steps; ++i) {
            const float radius = (static_cast<float>(i) + 0.5F) * step;
            const ImagePoint point = alongRay(outline.centre, ray, radius, spacing);
            if (left.depthOf(point, spacing) >= 0) continue;
            visit(point, radius * step * 2 * std::numbers::pi_v<float> / rays);
        }
    }
}

/// The left ventricle's levels, with the blood that `outline` holds: it lies nearer the coil.
Levels poolLevels(const Slice& slice, const Walls& left, const Ring& outline) {
    std::vector<float> samples;
    overCrescent(outline, left.outer, slice.spacing, [&](ImagePoint point, float) {
        samples.push_back(
            sampleLinear(slice.pixels, static_cast<float>(point.x), static_cast<float>(point.y)));
    });
    Levels levels = left.levels;
    levels.blood = std::max(static_cast<float>(quantile(samples, poolRank)),
                            std::lerp(levels.muscle, levels.blood, dimmestPool));
    return levels;
}

/// The median difference between points a mm apart in the LV's blood.
float rippleOfBlood(const Slice& slice, const Walls& left) {
    std::vector<float> steps;
    for (int ray = 0; ray < rays; ++ray) {
        for (int mm = 2; mm + 1 < 0.7 * left.inner.radii[ray]; mm += 2) {
            steps.push_back(std::abs(sampleRay(slice, left.centre(), ray, mm + 1) -
                                     sampleRay(slice, left.centre(), ray, mm)));
        }
    }
    return static_cast<float>(median(steps));
}

void fillRay(float* costs, const Slice& slice, const Walls& left, const Levels& levels,
             const CrescentGuide& guide, float noise, int ray) {
    const ImagePoint centre = guide.expected.centre;
    std::array<float, crescentSamples> values;
    for (int i = 0; i < crescentSamples; ++i) {
        values[i] = levels.scaled(sampleRay(slice, centre, ray, i));
    }
    const auto at = [&](int i) {
        return std::min(values[std::clamp(i, 0, crescentSamples - 1)], freeWallTop);
    };
    float crossed = 0;
    // Behind a dark line, only what is as bright as the pool counts for it, and for less.
    float open = 1;
    float raised = 0;
    // Trails a rising intensity, so that ripples of noise do not add up to a dark line.
    float trailing = at(0);
    for (int i = 0; i < crescentSamples; ++i) {
        const ImagePoint point = alongRay(centre, ray, i, slice.spacing);
        const float clear = -left.outer.depthOf(point, slice.spacing);
        const float trailed = trailing;
        trailing = std::clamp(trailing, at(i) - shallowestValley, at(i));
        float edge = 0;
        if (clear > 0) {
            const float darkness =
                std::clamp((poolFrom + raised - values[i]) / poolFrom, -1.0F, 1.0F);
            const float turn =
                std::remainder(rayThrough(left.centre(), point, slice.spacing) - guide.side, rays);
            const float trust = std::min(clear / septumMm, 1.0F);
            if (std::abs(turn) > widestHalfAngle) {
                crossed += behindPrice;
            } else {
                const float graded = std::lerp(1.0F, std::min(values[i], 1.0F), gradedShare);
                crossed += darkness * (darkness > 0
                                           ? (values[i] < poolFrom ? darkInPool * trust : dimInPool)
                                           : brightInPool * open * graded);
                edge = freeWallGain * trust * open *
                       (std::max(at(i + 1), 0.0F) - std::max(at(i - 2), 0.0F));
            }
            // Fat is as bright as blood, but lies behind the free wall's thin dark line.
            if (clear > septumMm) {
                const float rise = valleyGain * std::max(trailing - trailed - noise, 0.0F);
                crossed += valleyPrice * rise;
                open = std::max(open - valleyClosing * rise, 0.0F);
                raised = std::min(raised + valleyRaising * rise, mostRaised);
            }
            if (guide.belief.data != nullptr) {
                crossed -=
                    poolBeliefWeight * sampleRay({guide.belief, slice.spacing}, centre, ray, i);
            }
            crossed += static_cast<float>(i) > guide.expected.radii[ray] ? guide.growPull
                                                                         : -guide.shrinkPull;
        }
        costs[i] = crossed + std::min(edge, 0.0F);
    }
}

std::optional<Ring> searchCrescent(const Slice& slice, const Walls& left, const Ring& last,
                                   CrescentGuide guide) {
    const Spacing spacing = slice.spacing;
    guide.expected = guide.expected.about(last.centre, spacing);
    const Levels levels = poolLevels(slice, left, last);
    const float noise =
        std::max(valleyNoise, ripplesIgnored * rippleOfBlood(slice, left) / levels.contrast());
    PathCosts costs(crescentSamples, 1);
    for (int ray = 0; ray < rays; ++ray) {
        fillRay(costs.onRay(ray).data, slice, left, levels, guide, noise, ray);
    }
    MovePrices prices = quadraticPrices(jumpSquarePrice, longestJump);
    for (int move = 0; move <= longestJump; ++move) {
        prices[move] += jumpPrice * static_cast<float>(move);
    }
    const auto path = cheapestClosedPath(costs, prices, {0});
    const Ring found{last.centre, perRay([&](int ray) { return path[ray].x; })};
    if (crescentAreaMm2(found, left.outer, spacing) < leastPoolMm2) return std::nullopt;

    // Trabeculae count as cavity, so the outline is the hull.
    Ring outline = found.convex(spacing);
    outline.radii = lowPass(outline.radii, crescentOrder);
    outline = outline.grown(freeWallMm);
    ImagePoint middle;
    float area = 0;
    float depth = 0;
    overCrescent(outline, left.outer, spacing, [&](ImagePoint point, float own) {
        area += own;
        middle = between(middle, point, own / area);
        depth = std::max(depth, -left.outer.depthOf(point, spacing));
    });
    const bool dim = left.levels.scaled(poolLevels(slice, left, outline).blood) < dimLayer;
    if (area < leastPoolMm2 || depth < (dim ? dimLayerMm : thinnestPoolMm)) return std::nullopt;
    // Rays that start near the septum must cross the free wall to reach fat.
    const double beyond = -left.outer.depthOf(middle, spacing) - deepestCentreMm;
    if (beyond > 0)
        middle =
            between(middle, left.centre(), beyond / distanceMm(middle, left.centre(), spacing));
    return outline.depthOf(middle, spacing) > 1 ? outline.about(middle, spacing) : outline;
}

}  // namespace

FreeWall examineFreeWall(const Slice& slice, const Walls& left, const Ring& outline) {
    PerRay halfway = outline.radii;
    std::array<bool, rays> free{};
    for (int ray = 0; ray < rays; ++ray) {
        const ImagePoint point = alongRay(outline.centre, ray, outline.radii[ray], slice.spacing);
        free[ray] = left.outer.depthOf(point, slice.spacing) < -septumMm;
        if (free[ray]) halfway[ray] = halfwayUpEdge(slice, outline, ray, left.levels.muscle);
    }
    std::vector<float> kinks;
    for (int ray = 0; ray < rays; ++ray) {
        const int before = (ray + rays - 1) % rays;
        const int after = (ray + 1) % rays;
        if (free[before] && free[after]) {
            kinks.push_back(std::abs(halfway[ray] - (halfway[before] + halfway[after]) / 2));
        }
    }
    const float clean = std::min(2 - static_cast<float>(median(kinks)) / cleanFreeWallMm,
                                 2 * bloodEdge(slice, left).clean - 1);
    return {kinks.empty() ? 0 : std::clamp(clean, 0.0F, 1.0F), poolLevels(slice, left, outline)};
}

float crescentAreaMm2(const Ring& outline, const Ring& left, Spacing spacing) {
    float area = 0;
    overCrescent(outline, left, spacing, [&](ImagePoint, float own) { area += own; });
    return area;
}

std::optional<Ring> followCrescent(const Slice& slice, const Walls& left,
                                   const CrescentGuide& guide) {
    const std::optional<Ring> first = searchCrescent(slice, left, guide.expected, guide);
    return first ? searchCrescent(slice, left, *first, guide) : first;
}

}  // namespace myofield::wall
