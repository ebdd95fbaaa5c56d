#include "core/methods/shape/ventricles.hpp"

#include "core/base/contours.hpp"
#include "core/base/masks.hpp"
#include "core/base/statistics.hpp"
#include "core/methods/wall/crescent_search.hpp"
#include "core/methods/wall/searcher.hpp"

namespace myofield::shape {
namespace {

/// Searches from points on circles about the seed, and keeps the clearest ventricle in which the
/// seed's depth below the outer border is between the two limits.
std::optional<wall::Walls> clearestVentricle(const wall::Slice& slice, ImagePoint seed,
                                             std::initializer_list<double> circlesMm,
                                             float leastDepthMm, float mostDepthMm,
                                             const Backend& backend) {
    constexpr double apartMm = 20;
    constexpr float ovalPenalty = 2;   // the right ventricle has a wall too, but is not round
    constexpr float faintest = -0.8F;  // the cost of a wall that is barely there
    constexpr float smallestMm = 12;   // outer radius; anything less is a vessel or fat
    std::vector<wall::SeedTask> tasks;
    for (const double radius : circlesMm) {
        const int count = 1 + static_cast<int>(2 * std::numbers::pi * radius / apartMm);
        for (int i = 0; i < count; ++i) {
            tasks.push_back(
                {slice, wall::alongRay(seed, i * wall::rays / count, radius, slice.spacing)});
        }
    }
    wall::Searcher searcher(backend);
    std::vector<wall::Found> found = searcher.walls({}, tasks);
    for (std::size_t i = 0; i < tasks.size(); ++i) tasks[i].seed = found[i].walls.centre();
    found = searcher.walls({}, tasks);
    for (wall::Found& each : found) each.cost += ovalPenalty * each.walls.outer.ovalness();
    std::optional<wall::Walls> clearest;
    float least = faintest;
    for (const wall::Found& each : found) {
        const float depth = each.walls.outer.depthOf(seed, slice.spacing);
        const bool placed = depth >= leastDepthMm && depth <= mostDepthMm;
        if (!placed || each.walls.outer.radiusMm() < smallestMm || !(each.cost < least)) continue;
        least = each.cost;
        clearest = each.walls;
    }
    return clearest;
}

}  // namespace

std::optional<wall::Walls> leftVentricleAround(const wall::Slice& slice, ImagePoint seed,
                                               const Backend& backend) {
    return clearestVentricle(slice, seed, {0, 15, 28}, -4, HUGE_VALF, backend);
}

std::optional<Problem> rightVentricleProblem(const wall::Slice& slice, ImagePoint seed,
                                             const Image<float>& belief, const Backend& backend) {
    const Spacing spacing = slice.spacing;
    const auto left = clearestVentricle(slice, seed, {28, 46}, -40, 1, backend);
    if (!left) return std::nullopt;
    const float side = wall::rayThrough(left->centre(), seed, spacing);
    const auto right =
        wall::followCrescent(slice, *left, {wall::Ring::circle(seed, 8), 0, 0, side, belief});
    if (!right || right->depthOf(seed, spacing) < 0) return std::nullopt;
    Mask mask(slice.pixels.columns, slice.pixels.rows);
    fillPolygon(right->contour(spacing), 1, mask);
    fillPolygon(left->outer.contour(spacing), 0, mask);
    std::vector<float> levels;
    for (std::size_t i = 0; i < mask.size(); ++i) {
        if (mask[i] != 0) levels.push_back(left->levels.scaled(slice.pixels.data[i]));
    }
    // Through a thin free wall the search may take in duller tissue. A small ventricle may be as
    // dull, from its trabeculae.
    constexpr double largeMm2 = 3500;
    const bool large = static_cast<double>(levels.size()) * spacing.x * spacing.y > largeMm2;
    if (const double dullest = 0.6 * quantile(levels, 0.9); large && median(levels) < dullest) {
        for (std::size_t i = 0; i < mask.size(); ++i)
            mask[i] &= left->levels.scaled(slice.pixels.data[i]) > dullest;
        mask = connectedTo(mask, std::array{nearestPixel(seed)});
    }
    if (countInside(mask) == 0) return std::nullopt;
    Problem problem = problemOfMask(mask, spacing);
    problem.whole = true;
    problem.bounds.stretch = 2.5;  // it flattens in systole
    return problem;
}

}  // namespace myofield::shape
