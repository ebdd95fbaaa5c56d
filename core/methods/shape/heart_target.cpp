#include "core/methods/shape/heart_target.hpp"

#include "core/base/contours.hpp"
#include "core/base/masks.hpp"
#include "core/base/statistics.hpp"
#include "core/methods/shape/ventricles.hpp"
#include "core/methods/wall/searcher.hpp"

// A wall search follows blood out through a gap in the wall. So it is run once for each place that
// a gap may have, blind to that sector, and the clearest walls vote on the outline.
namespace myofield::shape {

namespace {

constexpr double readersMarginMm = 0.5;  // readers draw just outside the blood
constexpr double gapGain = 0.2;      // off the cost, where the blind sector does look like blood
constexpr double voteSpread = 0.03;  // a wall that costs this much more has 1 / e of the votes
constexpr int blindRays = 17;  // 96 degrees: a fifth of the wall, wherever it lies between places
constexpr double heartSizeBound = 1.25;

constexpr double offCentreCost = 0.5;  // for a seed on the border and not at the centre
constexpr double ovalCost = 1.5;
// A thin dark line around the whole heart can pass for a wall.
constexpr double thinWallMm = 7;
constexpr double thinWallCost = 0.06;  // for each mm less
constexpr int gapPlaces = 16;
constexpr double largestCavityMm = 50;  // radius

/// How much the wall in the middle of the blind sector looks like blood, from 0 to 1.
double gapBrightness(const wall::Slice& slice, const wall::Walls& walls) {
    constexpr int flank = 3;
    std::vector<float> levels;
    for (int offset = flank; offset < slice.blindCount - flank; ++offset) {
        const int ray = (slice.blindFrom + offset) % wall::rays;
        for (const float depth : {0.25F, 0.5F, 0.75F}) {
            const float radius = std::lerp(walls.inner.radii[ray], walls.outer.radii[ray], depth);
            levels.push_back(
                walls.levels.scaled(wall::sampleRay(slice, walls.centre(), ray, radius)));
        }
    }
    return std::clamp(quantile(levels, 0.3), 0.0, 1.0);
}

/// Clearest first.
std::vector<wall::Found> wallsBesideGaps(const wall::Slice& whole, ImagePoint seed,
                                         ImageView<const float> belief, const Backend& backend) {
    std::vector<wall::SeedTask> tasks(gapPlaces, {whole, seed, belief});
    for (int place = 0; place < gapPlaces; ++place) {
        tasks[place].slice.blindFrom = place * wall::rays / gapPlaces;
        tasks[place].slice.blindCount = blindRays;
    }
    std::vector<wall::Found> found = wall::Searcher(backend).walls({}, tasks);
    for (int place = 0; place < gapPlaces; ++place) {
        const wall::Slice& slice = tasks[place].slice;
        const wall::Walls& walls = found[place].walls;
        const double thinness = std::max(0.0, thinWallMm - median(walls.thickness()));
        const double offCentre =
            1 - walls.inner.depthOf(seed, slice.spacing) / walls.inner.radiusMm();
        found[place].cost += static_cast<float>(
            offCentreCost * offCentre + thinWallCost * thinness +
            ovalCost * walls.outer.ovalness() - gapGain * gapBrightness(slice, walls));
    }
    std::stable_sort(found.begin(), found.end(),
                     [](const wall::Found& a, const wall::Found& b) { return a.cost < b.cost; });
    return found;
}

/// On each ray from the centre of the clearest, the weighted median of that border.
wall::Ring votedBorder(const std::vector<wall::Found>& found, wall::Ring wall::Walls::*border,
                       Spacing spacing) {
    const ImagePoint centre = found.front().walls.centre();
    std::vector<wall::PerRay> ballots;
    constexpr int mostBallots = 20;
    for (const wall::Found& each : found) {
        const double weight = std::exp((found.front().cost - each.cost) / voteSpread);
        ballots.insert(ballots.end(), std::lround(mostBallots * weight),
                       (each.walls.*border).about(centre, spacing).radii);
    }
    std::vector<float> radii(ballots.size());
    return {centre, wall::perRay([&](int ray) {
                for (std::size_t i = 0; i < radii.size(); ++i) radii[i] = ballots[i][ray];
                return median(radii);
            })};
}

/// The outlines, as a shape, give an exact distance map at any size.
Problem problemOfBorders(const std::vector<wall::Ring>& borders, Spacing spacing) {
    constexpr int side = 96;
    constexpr double halfWidth = 2;  // in radii
    std::vector<Contour> outlines;
    outlines.reserve(borders.size());
    for (const wall::Ring& border : borders) {
        const ImagePoint centreMm{border.centre.x * spacing.x, border.centre.y * spacing.y};
        outlines.push_back(wall::Ring{centreMm, border.radii}.contour({}));
    }
    if (outlines.size() > 1) std::reverse(outlines.back().begin(), outlines.back().end());
    const auto [centreMm, radius] = spreadOf(outlines);
    Image<float> distance = distanceMap(shapeOfOutlines("wall", outlines), side, halfWidth);
    for (float& value : distance) value *= static_cast<float>(radius);
    const double reachMm = halfWidth * radius;
    return {.distance = std::move(distance),
            .origin = {(centreMm.x - reachMm) / spacing.x, (centreMm.y - reachMm) / spacing.y},
            .pixel = {2 * reachMm / (side - 1), 2 * reachMm / (side - 1)},
            .spacing = spacing,
            .start = {{centreMm.x / spacing.x, centreMm.y / spacing.y}, radius, radius},
            .bounds = {.shift = 0.2, .size = heartSizeBound},
            .whole = outlines.size() > 1};
}

}  // namespace

std::optional<Problem> heartProblem(const CalmedSlice& slice, ImagePoint seed,
                                    const Image<float>& belief, Build build,
                                    const Backend& backend) {
    if (slice.twoToned()) return std::nullopt;
    const Relief relief = slice.relief(1);
    const wall::Slice pixels{relief.image, relief.spacing};
    if (build == Build::Irregular) return rightVentricleProblem(pixels, seed, belief, backend);
    const bool hollow = build == Build::Hollow;
    if (hollow) {
        const std::optional<wall::Walls> left = leftVentricleAround(pixels, seed, backend);
        if (!left) return std::nullopt;
        seed = left->centre();
    } else if (const Pool pool = centredPool(relief, seed);
               slice.distinct(pool) && pool.radiusMm > largestCavityMm && pool.unevenness() < 0.2) {
        return std::nullopt;
    }

    // A belief about the wall says nothing of the cavity.
    const std::vector<wall::Found> found =
        wallsBesideGaps(pixels, seed, hollow ? ImageView<const float>() : belief.view(), backend);
    const wall::Walls& clearest = found.front().walls;
    const double contrast = median(wall::wallContrast(pixels, clearest)) *
                            (clearest.levels.blood - clearest.levels.muscle);
    if (!slice.standsOut(2 * contrast)) return std::nullopt;

    wall::Ring inner = votedBorder(found, &wall::Walls::inner, relief.spacing);
    for (float& r : inner.radii) r += readersMarginMm;
    if (!hollow) return problemOfBorders({inner}, relief.spacing);
    wall::Ring outer = votedBorder(found, &wall::Walls::outer, relief.spacing);
    for (int ray = 0; ray < wall::rays; ++ray) {
        outer.radii[ray] = std::max(outer.radii[ray], inner.radii[ray] + 1);
    }
    return problemOfBorders({outer, inner}, relief.spacing);
}

}  // namespace myofield::shape
