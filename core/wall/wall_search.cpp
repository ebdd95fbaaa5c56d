#include "core/wall/wall_search.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/statistics.hpp"
#include "core/base/vectorised.hpp"
#include "core/wall/closed_path.hpp"

namespace myofield::wall {
namespace {

constexpr float stepMm = 0.75F;
constexpr int samples = 88;
constexpr int thinnest = 4;  // in steps
constexpr int thicknesses = 28;
constexpr int nearSamples = 44;  // of the outer radius, when it is roughly known
constexpr float impossible = 1e4F;

// Costs are for one mm of one ray, in intensities scaled so that muscle is 0 and blood 1.
constexpr float bloodFrom = 0.35F;
constexpr float darkInCavity = 0.1F;
constexpr float brightInCavity = 0.03F;
constexpr float muscleSpread = 0.3F;
constexpr float airSpread = 0.6F;
constexpr float muscleGain = 0.05F;
constexpr float foreignInWall = 0.15F;
constexpr float innerEdgeGain = 1.3F;
constexpr float innerEdgeTop = 0.25F;
constexpr float outerEdgeGain = 1.0F;
constexpr float outerEdgeTop = 0.6F;
constexpr float lungEdgeGain = 0.5F;
constexpr float beliefWeight = 3.0F;
constexpr float bendPrice = 2.0F;
constexpr float taperPrice = 0.1F;
constexpr float evenWallPull = 0.02F;
constexpr float usualThicknessMm = 8.0F;
constexpr float usualWallPull = 0.01F;
constexpr float crossingPrice = 0.4F;
constexpr float steepEdgeGain = 0.15F;
constexpr float localShare = 0.8F;
constexpr float localOrder = 2.0F;
constexpr float archShare = 1.5F;
constexpr float archLimit = 3.0F;
constexpr float innerOrder = 5.0F;
constexpr float outerOrder = 4.0F;
constexpr float smallReachMm = 16.0F;
constexpr float largeReachMm = 40.0F;
constexpr float offCentrePrice = 0.5F;
constexpr float outerEdgeFoot = 0.2F;
constexpr float darkInWall = 0.11F;

constexpr float localBlood = 0.8F;

constexpr float ovalPrice = 2.0F;
constexpr float stretchShare = 1.0F;
constexpr float pullLimitMm = 8.0F;

using Profile = std::array<float, samples>;

/// A wall from sample i to sample o of a ray costs inner[i] + outer[o].
struct BorderCosts {
    Profile inner;
    Profile outer;
};

BorderCosts borderCosts(const Slice& slice, ImagePoint centre, const Levels& levels, int ray,
                        float step) {
    const float air = std::min(levels.scaled(levels.air), -0.15F);
    Profile values;
    for (int i = 0; i < samples; ++i) {
        values[i] = levels.scaled(sampleRay(slice, centre, ray, static_cast<float>(i) * step));
    }
    BorderCosts costs;
    float cavity = 0;
    float muscle = 0;
    for (int i = 0; i < samples; ++i) {
        const float value = values[i];
        const float darkness = std::clamp(1 - value / bloodFrom, -1.0F, 1.0F);
        const float asCavity =
            step * darkness * (darkness > 0 ? darkInCavity : brightInCavity) +
            crossingPrice *
                std::max(std::min(value, 0.8F) - std::min(values[std::max(i - 1, 0)], 0.8F), 0.0F);
        const float off = value > 0 ? value / muscleSpread : value / (air * airSpread);
        const float asMuscle =
            step *
            ((value > 0 ? foreignInWall : darkInWall) * std::min(off * off, 1.0F) - muscleGain);

        const auto rise = [&](float low, float high) {
            return std::clamp(values[std::min(i + 2, samples - 1)], low, high) -
                   std::clamp(values[std::max(i - 2, 0)], low, high);
        };
        costs.inner[i] = cavity + asCavity / 2 - (muscle + asMuscle / 2) +
                         innerEdgeGain * rise(0, innerEdgeTop) + steepEdgeGain * rise(0, 1);
        costs.outer[i] = muscle + asMuscle / 2 -
                         outerEdgeGain * rise(outerEdgeFoot * air, outerEdgeTop) -
                         lungEdgeGain * std::max(rise(air, 0) / air, 0.0F);
        cavity += asCavity;
        muscle += asMuscle;
    }
    return costs;
}

void addGuide(BorderCosts& costs, const Guide& guide, Spacing spacing, int ray, float step) {
    const Walls& expected = guide.expected;
    float believed = 0;
    for (int i = 0; i < samples; ++i) {
        const float radius = static_cast<float>(i) * step;
        const auto away = [&](const Ring& ring) {
            return std::min(std::abs(radius - ring.radii[ray]), pullLimitMm);
        };
        if (guide.belief.data != nullptr) {
            believed += step * sampleRay({guide.belief, spacing}, expected.centre(), ray, radius);
        }
        costs.inner[i] += guide.innerPull * away(expected.inner) - beliefWeight * believed;
        costs.outer[i] += guide.outerPull * away(expected.outer);
    }
}

/// Bridges papillary muscles and trabeculae with arcs, as readers do.
Ring roundedOut(const Ring& ring, Spacing spacing) {
    const PerRay hull = ring.convex(spacing).radii;
    const PerRay arched = perRay([&](int ray) {
        return hull[ray] + archShare * std::min(hull[ray] - ring.radii[ray], archLimit);
    });
    return {ring.centre, lowPass(arched, static_cast<int>(innerOrder))};
}

/// One search about the centre of `last`. Rays are stretched to its ellipse, so that an oval
/// heart pays nothing for bending.
Found searchOnce(const Slice& slice, const Walls& last, Guide guide, int columns = nearSamples) {
    const PerRay bright =
        lowPass(perRay([&](int ray) {
                    float m = -1e9F;
                    for (float s : {0.4F, 0.55F, 0.7F, 0.85F})
                        m = std::max(m, last.levels.scaled(sampleRay(slice, last.centre(), ray,
                                                                     s * last.inner.radii[ray])));
                    return m;
                }),
                1);
    const auto usualBright = static_cast<float>(mean(bright));
    std::array<Levels, rays> levels;
    for (int ray = 0; ray < rays; ++ray) {
        levels[ray] = last.levels;
        const float span = last.levels.blood - last.levels.muscle;
        levels[ray].muscle += localShare * span * last.shading[ray];
        levels[ray].blood += localBlood * span * std::clamp(bright[ray] - usualBright, -0.4F, 0.4F);
    }
    const ImagePoint anchor = between(guide.expected.centre(), last.centre(), guide.drift);
    guide.expected = guide.expected.movedTo(anchor).about(last.centre(), slice.spacing);
    const PerRay oval = lowPass(last.outer.radii, 2);
    const auto size = static_cast<float>(mean(oval));
    const PerRay steps = perRay([&](int ray) {
        return stepMm * std::clamp(std::lerp(1.0F, oval[ray] / size, stretchShare), 0.75F, 1.3F);
    });
    const PerRay expectedThickness = guide.expected.thickness();
    const auto evenThickness = static_cast<float>(median(last.thickness()));

    std::vector<BorderCosts> seen(rays);
    const int first =
        std::clamp(static_cast<int>(size / stepMm) - columns / 2, 0, samples - columns);
    PathCosts costs(columns, thicknesses);
    vectorised([&] {
        for (int ray = 0; ray < rays; ++ray) {
            if (!slice.blind(ray))
                seen[ray] = borderCosts(slice, last.centre(), levels[ray], ray, steps[ray]);
            BorderCosts borders = seen[ray];
            addGuide(borders, guide, slice.spacing, ray, steps[ray]);
            for (int row = 0; row < thicknesses; ++row) {
                const int across = thinnest + row;
                const float mm = static_cast<float>(across) * steps[ray];
                const float own = guide.thicknessPull * std::abs(mm - expectedThickness[ray]) +
                                  evenWallPull * std::abs(mm - evenThickness) +
                                  usualWallPull * std::abs(mm - usualThicknessMm);
                float* cells = costs.onRay(ray).row(row);
                const int least = std::max(across + 2, first);
                std::fill_n(cells, least - first, impossible);
                for (int o = least; o < first + columns; ++o) {
                    cells[o - first] = borders.inner[o - across] + borders.outer[o] + own;
                }
            }
        }
    });
    const auto path = cheapestClosedPath(costs, quadraticPrices(bendPrice / size, 2),
                                         quadraticPrices(taperPrice, 2));

    const auto seenRays = static_cast<float>(rays - slice.blindCount);
    Found found{last};
    Walls& walls = found.walls;
    for (int ray = 0; ray < rays; ++ray) {
        const int outer = first + path[ray].x;
        const int inner = std::max(outer - thinnest - path[ray].y, 0);
        walls.inner.radii[ray] = static_cast<float>(inner) * steps[ray];
        walls.outer.radii[ray] = static_cast<float>(outer) * steps[ray];
        found.cost += (seen[ray].inner[inner] + seen[ray].outer[outer]) / seenRays;
        found.guidedCost += costs.onRay(ray)(path[ray].x, path[ray].y) / seenRays;
    }
    walls.inner = roundedOut(walls.inner, slice.spacing);

    walls.outer.radii = lowPass(walls.outer.radii, static_cast<int>(outerOrder));
    for (int ray = 0; ray < rays; ++ray) {
        walls.inner.radii[ray] = std::max(walls.inner.radii[ray], stepMm);
        walls.outer.radii[ray] =
            std::max(walls.outer.radii[ray], walls.inner.radii[ray] + thinnest * stepMm);
    }
    walls = walls.about(walls.inner.centroid(slice.spacing), slice.spacing);
    walls.levels = measureLevels(slice, walls);
    const PerRay contrast = wallContrast(slice, walls);
    const auto usual = static_cast<float>(median(contrast));
    walls.shading =
        lowPass(perRay([&](int ray) { return std::clamp(usual - contrast[ray], -0.25F, 0.25F); }),
                static_cast<int>(localOrder));
    return found;
}

}  // namespace

Found followWalls(const Slice& slice, const Walls& start, const Guide& guide) {
    Found found = searchOnce(slice, searchOnce(slice, start, guide).walls, guide);
    if (guide.belief.data == nullptr) found.walls.inner = onCleanEdge(slice, found.walls);
    return found;
}

Found findWalls(const Slice& slice, ImagePoint seed, ImageView<const float> belief) {
    // The first levels depend on how far the heart reaches, so try a small one and a large one.
    Found best{.guidedCost = HUGE_VALF};
    for (const float reach : {smallReachMm, largeReachMm}) {
        Guide guide{{Ring::circle(seed, reach / 2),
                     Ring::circle(seed, reach / 2 + usualThicknessMm),
                     guessLevels(slice, seed, reach)}};
        guide.belief = belief;
        guide.expected = searchOnce(slice, guide.expected, guide, samples).walls;
        Found found = followWalls(slice, guide.expected, guide);
        const Ring& cavity = found.walls.inner;
        found.guidedCost =
            found.cost + ovalPrice * found.walls.outer.ovalness() +
            offCentrePrice * (1 - cavity.depthOf(seed, slice.spacing) / cavity.radiusMm());
        if (!(found.guidedCost >= best.guidedCost)) best = found;
    }
    return best;
}

}  // namespace myofield::wall
