#include "core/wall/wall_search.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/statistics.hpp"
#include "core/base/vectorised.hpp"
#include "core/wall/border_costs.hpp"
#include "core/wall/closed_path.hpp"

namespace myofield::wall {
namespace {

constexpr float stepMm = 0.75F;
constexpr int thinnest = 4;  // in steps
constexpr int thicknesses = 38;
constexpr int nearSamples = 44;  // of the outer radius, when it is roughly known
constexpr float impossible = 1e4F;

// In the units of BorderCosts.
constexpr float beliefWeight = 3.0F;
constexpr float bendPrice = 2.0F;
constexpr float taperPrice = 0.1F;
constexpr float evenWallPull = 0.02F;
constexpr float usualThicknessMm = 8.0F;
constexpr float usualWallPull = 0.01F;
constexpr float archShare = 1.5F;
constexpr float archLimitMm = 3.0F;
constexpr int innerOrder = 5;
constexpr int outerOrder = 4;
constexpr float smallReachMm = 16.0F;
constexpr float largeReachMm = 40.0F;
constexpr float offCentrePrice = 0.5F;

constexpr float ovalPrice = 2.0F;
constexpr float pullLimitMm = 8.0F;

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
        return hull[ray] + archShare * std::min(hull[ray] - ring.radii[ray], archLimitMm);
    });
    return {ring.centre, lowPass(arched, innerOrder)};
}

/// One search about the centre of `last`. Rays are stretched to its ellipse, so that an oval
/// heart pays nothing for bending.
Found searchOnce(const Slice& slice, Walls last, Guide guide, int columns = nearSamples) {
    last.levels.blood = std::max(last.levels.blood, last.levels.muscle + guide.leastContrast);
    const std::array<Levels, rays> levels = levelsByRay(slice, last);
    const ImagePoint anchor = between(guide.expected.centre(), last.centre(), guide.drift);
    guide.expected = guide.expected.movedTo(anchor).about(last.centre(), slice.spacing);
    const PerRay oval = lowPass(last.outer.radii, 2);
    const auto size = static_cast<float>(mean(oval));
    const PerRay steps =
        perRay([&](int ray) { return stepMm * std::clamp(oval[ray] / size, 0.75F, 1.3F); });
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

    walls.outer.radii = lowPass(walls.outer.radii, outerOrder);
    for (int ray = 0; ray < rays; ++ray) {
        walls.inner.radii[ray] = std::max(walls.inner.radii[ray], stepMm);
        walls.outer.radii[ray] =
            std::max(walls.outer.radii[ray], walls.inner.radii[ray] + thinnest * stepMm);
    }
    walls = walls.about(walls.inner.centroid(slice.spacing), slice.spacing);
    walls.levels = measureLevels(slice, walls);
    walls.shading = measureShading(slice, walls);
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
