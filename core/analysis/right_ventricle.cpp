#include "core/analysis/right_ventricle.hpp"

#include <algorithm>
#include <cmath>

#include "core/compute/parallel.hpp"
#include "core/phasefield/forcing.hpp"
#include "core/wall/crescent_search.hpp"

namespace myofield::analysis {
namespace {

using wall::Ring;

constexpr float apicalGrowPull = 0.1F;
constexpr float apicalShrinkPull = 0.01F;
constexpr float basalGrowPull = 0.03F;
constexpr float basalShrinkPull = 0.03F;
constexpr float phaseGrowPull = 0.1F;
constexpr float phaseShrinkPull = 0.01F;
constexpr float agreedGrowPull = 0.04F;
constexpr float agreedShrinkPull = 0.04F;
constexpr float rightTaper = 0.15F;  // mm of radius for each mm towards the apex
constexpr float rightSweeps = 1.0F;
constexpr float rightTimeShare = 0.5F;
constexpr float rightCineSmoothing = 0.5F;

void searchRight(Heart& heart, FrameIndex at, const Ring& expected, float growPull,
                 float shrinkPull) {
    FrameModel& model = heart[at];
    if (model.corrected || !model.left) return;
    const Image<float> belief = phasefield::beliefOf(hintsOn(heart.request(), at).right);
    model.right = followCrescent(heart.image(at), *model.left,
                                 {expected, growPull, shrinkPull, heart.rightSide, belief});
}

/// The outline of one slice in another, moved as the septum moves.
Ring inSlice(const Heart& heart, FrameIndex from, int slice) {
    Ring ring = *heart[from].right;
    const auto& source = heart[from].left;
    const auto& target = heart[{slice, from.phase}].left;
    if (!source || !target) return ring;
    const int ray = static_cast<int>(heart.rightSide) % wall::rays;
    const ImagePoint a =
        wall::alongRay(source->centre(), ray, source->outer.radii[ray], heart.spacing());
    const ImagePoint b =
        wall::alongRay(target->centre(), ray, target->outer.radii[ray], heart.spacing());
    if ((slice - from.slice) * (from.slice - heart.middleSlice) >= 0 &&
        (slice - from.slice) * heart.towardsApex < 0 && !heart[{slice, from.phase}].inside) {
        return ring;
    }
    ring.centre = {ring.centre.x + b.x - a.x, ring.centre.y + b.y - a.y};
    return ring;
}

void followRightOneWay(Heart& heart, int start, int step, float pull) {
    const bool apical = step == heart.towardsApex;
    const auto narrowing = static_cast<float>(apical ? rightTaper * heart.spacing().z : 0);
    for (int slice = start + step; heart.hasSlice(slice); slice += step) {
        if (!heart[{slice - step, 0}].right) return;
        searchRight(heart, {slice, 0}, inSlice(heart, {slice - step, 0}, slice).grown(-narrowing),
                    pull * (apical ? apicalGrowPull : basalGrowPull),
                    pull * (apical ? apicalShrinkPull : basalShrinkPull));
    }
}

void reconcileRight(Heart& heart, const Carrier& carrier, int threads) {
    const Heart before = heart;
    parallelFor(heart.frames(), threads, [&](int index) {
        const FrameIndex at = heart.frameAt(index);
        if (!before[at].right || before[at].corrected) return;
        std::optional<Ring> expected;
        float weights = 0;
        const auto add = [&](const Ring& ring, FrameIndex from, float weight) {
            weight *= before[from].corrected ? 4 : 1;
            weights += weight;
            expected = between(expected.value_or(ring), ring, weight / weights);
        };
        std::optional<Ring> inTime;
        for (const int step : {-1, 1}) {
            const FrameIndex from{at.slice, heart.wrapped(at.phase + step)};
            if (from == at || !before[from].right || !(heart.cine() || carrier.moves())) continue;
            add(carrier.carry(*before[from].right, from, at.phase), from, rightTimeShare);
            inTime = expected;
        }
        for (const int step : {-1, 1}) {
            const FrameIndex from{at.slice + step, at.phase};
            if (!heart.hasSlice(from.slice) || !before[from].right) continue;
            add(inSlice(before, from, at.slice), from, heart.cine() ? 0.2F : 1 - rightTimeShare);
        }
        if (!expected) return;
        searchRight(heart, at, *expected, agreedGrowPull, agreedShrinkPull);
        if (heart.cine() && inTime) {
            heart[at].right =
                between(heart[at].right.value_or(*inTime), *inTime, rightCineSmoothing);
        }
    });
}

}  // namespace

std::optional<Click> findRight(const Heart& heart) {
    // Blood counts for as long as it runs on from the septum; fat lies in thinner layers.
    wall::PerRay depth{};
    for (int slice = 0; slice < heart.slices(); ++slice) {
        const auto& left = heart[{slice, 0}].left;
        const double basal = (heart.middleSlice - slice) * heart.towardsApex * heart.spacing().z;
        if (!left || basal < -5 || basal > 25) continue;
        for (int ray = 0; ray < wall::rays; ++ray) {
            float least = 1;
            for (int mm = 4; mm < 24; mm += 2) {
                const float value = sampleRay(heart.image({slice, 0}), left->centre(), ray,
                                              left->outer.radii[ray] + static_cast<float>(mm));
                least = std::clamp(left->levels.scaled(value), 0.0F, std::min(least + 0.1F, 1.0F));
                depth[ray] += least;
            }
        }
    }
    depth = wall::lowPass(depth, 2);
    const auto ray = static_cast<int>(std::max_element(depth.begin(), depth.end()) - depth.begin());
    if (depth[ray] < 1) return std::nullopt;
    const wall::Walls& left = *heart[{heart.middleSlice, 0}].left;
    const ImagePoint point =
        wall::alongRay(left.centre(), ray, left.outer.radii[ray] + 7, heart.spacing());
    const PixelIndex pixel = nearestPixel(point);
    if (!heart.image({0, 0}).pixels.contains(pixel.x, pixel.y)) return std::nullopt;
    return Click{point, heart.middleSlice};
}

void followRight(Heart& heart, Click click, const Carrier& carrier, const Options& options,
                 int threads) {
    const FrameIndex start{click.slice, 0};
    const wall::Walls& left = heart[start].left.value_or(*heart[{heart.middleSlice, 0}].left);
    // The click may lie in a horn, so the side is taken again from each outline found.
    Ring first = Ring::circle(click.point, 8);
    for (int pass = 0; pass < 2; ++pass) {
        heart.rightSide = wall::rayThrough(left.centre(), first.centre, heart.spacing());
        searchRight(heart, start, first, 0, 0);
        first = heart[start].right.value_or(first);
    }
    const float pull = options.neighbours ? 1 : 0;
    parallelFor(2, threads,
                [&](int side) { followRightOneWay(heart, click.slice, 2 * side - 1, pull); });

    parallelFor(heart.frames() - heart.slices(), threads, [&](int index) {
        const FrameIndex at = heart.frameAt(index + heart.slices());
        const FrameIndex from{at.slice, 0};
        if (!heart[from].right) return;
        searchRight(heart, at, carrier.carry(*heart[from].right, from, at.phase), phaseGrowPull,
                    phaseShrinkPull);
    });
    for (int sweep = 0; options.neighbours && sweep < static_cast<int>(rightSweeps); ++sweep) {
        reconcileRight(heart, carrier, threads);
    }
}

}  // namespace myofield::analysis
