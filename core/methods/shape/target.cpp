#include "core/methods/shape/target.hpp"

#include <algorithm>

#include "core/base/masks.hpp"
#include "core/methods/shape/heart_target.hpp"
#include "core/methods/shape/region_target.hpp"
#include "core/methods/wall/drawn_outline.hpp"
#include "core/methods/wall/wall_search.hpp"

namespace myofield::shape {
namespace {

/// The seeds, or without any the deepest point of what the user drew.
std::vector<ImagePoint> startingPoints(const SliceHints& hints, Spacing spacing) {
    const Mask& drawn = hints.start.empty() ? hints.grow : hints.start;
    if (!hints.seeds.empty() || drawn.empty()) return hints.seeds;
    const Image<float> depth = signedDistance(drawn, spacing);
    const auto deepest =
        static_cast<int>(std::max_element(depth.begin(), depth.end()) - depth.begin());
    const PixelIndex pixel{deepest % depth.columns(), deepest / depth.columns()};
    return {{static_cast<double>(pixel.x), static_cast<double>(pixel.y)}};
}

/// From -1 where the user says "not the object" to 1 where they say it is; empty if they say
/// nothing.
Image<float> beliefOfHints(const SliceHints& hints, int columns, int rows) {
    if (hints.probability.empty() && hints.grow.empty() && hints.keepOut.empty()) return {};
    Image<float> belief(columns, rows);
    for (std::size_t i = 0; i < belief.size(); ++i) {
        if (!hints.probability.empty()) belief[i] = 2 * hints.probability[i] - 1;
        if (!hints.grow.empty() && hints.grow[i] != 0) belief[i] = 1;
        if (!hints.keepOut.empty() && hints.keepOut[i] != 0) belief[i] = -1;
    }
    return belief;
}

/// The target is the outline around `seed`, if one was drawn along the cavity's edge.
std::optional<Problem> outlineProblem(const wall::Slice& slice, const Mask& drawn,
                                      ImagePoint seed) {
    for (const wall::DrawnOutline& outline : wall::outlinesOf(drawn, slice.spacing)) {
        if (!outline.holds(seed) || roleOf(slice, outline, wall::findWalls(slice, seed).walls) !=
                                        wall::OutlineRole::FollowsEdge) {
            continue;
        }
        Mask cavity(drawn.columns(), drawn.rows());
        paste(threshold(depthAtNearestEdge(slice, outline), 0), outline.region.x, outline.region.y,
              cavity.view());
        if (countInside(cavity) > 1) return problemOfMask(cavity, slice.spacing);
    }
    return std::nullopt;
}

}  // namespace

std::vector<Reading> readSeeds(ImageView<const float> image, Spacing spacing,
                               const SliceHints& hints, Build build, const Backend& backend) {
    if (std::min(image.columns, image.rows) < 2) return {};
    const CalmedSlice slice(image, spacing);
    const Image<float> belief = beliefOfHints(hints, image.columns, image.rows);
    std::vector<Reading> readings;
    for (const ImagePoint seed : startingPoints(hints, spacing)) {
        std::optional<Problem> heart;
        if (build == Build::Round && !slice.twoToned()) {
            heart = outlineProblem({image, spacing}, hints.start, seed);
        }
        if (!heart) heart = heartProblem(slice, seed, belief, build, backend);
        std::optional<Reading> reading =
            heart ? Reading{*heart} : readRegion(slice, seed, belief, build);
        if (!reading) continue;
        const auto same = [&, centre = reading->own.start.centre](const Reading& other) {
            return distanceMm(other.own.start.centre, centre, spacing) <
                   0.7 * other.own.start.radiusXMm;
        };
        if (std::none_of(readings.begin(), readings.end(), same))
            readings.push_back(std::move(*reading));
    }
    return readings;
}

}  // namespace myofield::shape
