#include "core/analysis/left_ventricle.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/statistics.hpp"
#include "core/compute/parallel.hpp"
#include "core/phasefield/forcing.hpp"
#include "core/wall/wall_search.hpp"

namespace myofield::analysis {
namespace {

using wall::Guide;
using wall::Walls;

constexpr float sliceInnerPull = 0.02F;
constexpr float sliceOuterPull = 0.04F;
constexpr float sliceThicknessPull = 0.02F;
constexpr float sliceDrift = 0.7F;
constexpr float phaseInnerPull = 0.01F;
constexpr float phaseOuterPull = 0.06F;
constexpr float phaseThicknessPull = 0.01F;
constexpr float cinePull = 0.05F;
constexpr float agreedInnerPull = 0.04F;
constexpr float agreedOuterPull = 0.08F;
constexpr float agreedThicknessPull = 0.02F;
constexpr float agreedDrift = 0.7F;
constexpr float taperShare = 1.0F;
constexpr float leastTaper = 0.1F;  // mm of radius for each mm towards the apex
constexpr float directionReachMm = 32.0F;
constexpr float strayPrice = 0.03F;
constexpr float firstPhaseShare = 0.5F;
constexpr float cineSmoothing = 0.5F;

/// Searches from the expected walls and, if `alsoAfresh`, from their centre alone.
void search(Heart& heart, FrameIndex at, Guide guide, bool alsoAfresh) {
    FrameModel& model = heart[at];
    if (model.corrected) return;
    const wall::Slice image = heart.image(at);
    const Image<float> belief = phasefield::beliefOf(hintsOn(heart.request(), at).cavity);
    guide.belief = belief;
    const auto price = [&](const wall::Found& found) {
        return found.guidedCost + strayPrice * distanceMm(found.walls.centre(),
                                                          guide.expected.centre(), image.spacing);
    };
    wall::Found best = followWalls(image, model.left.value_or(guide.expected), guide);
    if (alsoAfresh) {
        const wall::Found other =
            followWalls(image, findWalls(image, guide.expected.centre(), belief).walls, guide);
        if (price(other) < price(best)) best = other;
    }
    model.left = best.walls;
    model.cost = best.cost;
}

Walls blended(const Walls& from, const Walls& to, float share) {
    return {between(from.inner, to.inner, share), between(from.outer, to.outer, share), from.levels,
            from.shading};
}

Walls grown(Walls walls, float innerMm, float outerMm) {
    walls.inner = walls.inner.grown(innerMm);
    walls.outer = walls.outer.grown(outerMm);
    return walls;
}

const Walls* wallsAt(const Heart& heart, int slice, int phase) {
    if (!heart.hasSlice(slice)) return nullptr;
    const FrameModel& model = heart[{slice, heart.wrapped(phase)}];
    return model.left && model.inside ? &*model.left : nullptr;
}

/// The walls of `last`, one slice on. Towards the apex they keep narrowing.
Walls continued(const Heart& heart, const Walls& last, const Walls* before, bool apical) {
    if (!apical) return last;
    const float least = leastTaper * static_cast<float>(heart.spacing().z);
    const float trend = before != nullptr ? before->outer.radiusMm() - last.outer.radiusMm() : 0;
    const float narrowing = std::clamp(taperShare * trend, least, 6 * least);
    return grown(last, -narrowing, -narrowing);
}

void followOneWay(Heart& heart, int step, int count, bool apical, bool pulled) {
    const Walls* before = wallsAt(heart, heart.middleSlice - step, 0);
    const Walls* last = wallsAt(heart, heart.middleSlice, 0);
    const float pull = pulled ? 1 : 0;
    for (int slice = heart.middleSlice + step; count-- > 0 && heart.hasSlice(slice);
         slice += step) {
        if (!heart[{slice, 0}].corrected) heart[{slice, 0}].left.reset();
        search(heart, {slice, 0},
               {continued(heart, *last, before, apical), pull * sliceInnerPull,
                pull * sliceOuterPull, pull * sliceThicknessPull, sliceDrift},
               true);
        if (const Walls* found = wallsAt(heart, slice, 0)) before = std::exchange(last, found);
    }
}

/// The share of blood-bright tissue around the ventricle: atria and vessels at the base.
float bloodAround(const wall::Slice& image, const Walls& middle) {
    float sum = 0;
    for (int radius = 5; radius <= 60; radius += 5) {
        for (int ray = 0; ray < wall::rays; ++ray) {
            sum += std::clamp(middle.levels.scaled(sampleRay(image, middle.centre(), ray, radius)),
                              0.0F, 1.0F);
        }
    }
    return sum / (12 * wall::rays);
}

int apexDirection(const Heart& heart, int reach) {
    const Walls& middle = *heart[{heart.middleSlice, 0}].left;
    double widening = 0;
    for (int offset = -reach; offset <= reach; ++offset) {
        const Walls* walls = wallsAt(heart, heart.middleSlice + offset, 0);
        if (walls == nullptr) continue;
        const float wider = walls->outer.radiusMm() / middle.outer.radiusMm() - 1;
        const float brighter = bloodAround(heart.image({heart.middleSlice + offset, 0}), middle) -
                               bloodAround(heart.image({heart.middleSlice, 0}), middle);
        widening += std::copysign(1.0F, offset) * (std::clamp(wider, -0.3F, 0.3F) + brighter);
    }
    return widening > 0 ? -1 : 1;
}

/// What the slices on either side suggest; empty without any.
std::optional<Walls> fromSlices(const Heart& heart, FrameIndex at) {
    const int step = heart.towardsApex;
    const Walls* basal = wallsAt(heart, at.slice - step, at.phase);
    const Walls* apical = wallsAt(heart, at.slice + step, at.phase);
    if (basal != nullptr && apical != nullptr) {
        const float share = heart[{at.slice - step, at.phase}].corrected   ? 0.3F
                            : heart[{at.slice + step, at.phase}].corrected ? 0.7F
                                                                           : 0.5F;
        return blended(*basal, *apical, share);
    }
    if (basal != nullptr) {
        return continued(heart, *basal, wallsAt(heart, at.slice - 2 * step, at.phase), true);
    }
    return apical != nullptr ? std::optional(*apical) : std::nullopt;
}

/// What the phases on either side suggest.
std::optional<Walls> fromPhases(const Heart& heart, const Carrier& carrier, FrameIndex at) {
    std::optional<Walls> sum;
    float weights = 0;
    for (const int offset : {-2, -1, 1, 2}) {
        const FrameIndex from{at.slice, heart.wrapped(at.phase + offset)};
        const Walls* walls = wallsAt(heart, from.slice, from.phase);
        const bool usable = heart.cine() || (carrier.moves() && offset == 1);
        if (walls == nullptr || from == at || !usable) continue;
        const Walls carried = carrier.carry(*walls, from, at.phase);
        const float weight =
            (heart[from].corrected ? 4.0F : 1.0F) / static_cast<float>(std::abs(offset));
        weights += weight;
        sum = blended(sum.value_or(carried), carried, weight / weights);
    }
    return sum;
}

}  // namespace

void followLeftThroughSlices(Heart& heart, Click click, const Options& options, int threads) {
    const FrameIndex start{heart.middleSlice = click.slice, 0};
    if (!heart[start].left) {
        const wall::Slice image = heart.image(start);
        const Image<float> belief = phasefield::beliefOf(hintsOn(heart.request(), start).cavity);
        const wall::Found first = findWalls(image, click.point, belief);
        // A click near the wall sees the cavity askew; the first result's centre does not.
        const wall::Found found = findWalls(image, first.walls.centre(), belief);
        heart[start].left = found.walls;
        heart[start].cost = found.cost;
        heart[start].inside = true;
    }
    const int reach = std::max(1, static_cast<int>(directionReachMm / heart.spacing().z));
    std::array<Heart, 2> sides{heart, heart};
    parallelFor(2, threads, [&](int side) {
        followOneWay(sides[side], 2 * side - 1, heart.slices(), false, options.neighbours);
    });
    for (int slice = 0; slice < heart.slices(); ++slice) {
        heart[{slice, 0}] = sides[slice > click.slice ? 1 : 0][{slice, 0}];
    }
    heart.towardsApex = apexDirection(heart, reach);
    followOneWay(heart, heart.towardsApex, heart.slices(), true, options.neighbours);
}

void followLeftThroughPhases(Heart& heart, const Carrier& carrier, const Options& options,
                             int threads) {
    const float pull = options.neighbours || carrier.moves() ? 1 : 0;
    const float extra = heart.cine() ? cinePull : 0;
    // Two runs for each slice, forwards and backwards, which meet half a beat away.
    parallelFor(2 * heart.slices(), threads, [&](int run) {
        const int step = run % 2 == 0 ? 1 : -1;
        const int count = (heart.phases() - run % 2) / 2;
        FrameIndex last{run / 2, 0};
        if (!heart[last].left) return;
        for (int done = 1; done <= count; ++done) {
            const FrameIndex at{last.slice, heart.wrapped(step * done)};
            search(
                heart, at,
                {carrier.carry(*heart[last].left, last, at.phase), pull * (phaseInnerPull + extra),
                 pull * (phaseOuterPull + extra), pull * phaseThicknessPull},
                !heart.cine());
            if (heart[at].left) last = at;
        }
    });
}

void reconcileLeft(Heart& heart, const Carrier& carrier, int threads) {
    const Heart before = heart;
    parallelFor(heart.frames(), threads, [&](int index) {
        const FrameIndex at = heart.frameAt(index);
        if (wallsAt(before, at.slice, at.phase) == nullptr || before[at].corrected) return;
        const std::optional<Walls> inSpace = fromSlices(before, at);
        const std::optional<Walls> inTime = fromPhases(before, carrier, at);
        if (!inSpace && !inTime) return;
        Walls expected = inTime.value_or(*before[at].left);
        if (inSpace) {
            const float share = !inTime ? 1 : heart.cine() ? 0.25F : 1 - firstPhaseShare;
            expected = blended(expected, *inSpace, share);
        }
        search(heart, at,
               {expected, agreedInnerPull, agreedOuterPull, agreedThicknessPull, agreedDrift},
               false);
        if (heart.cine() && inTime) {
            heart[at].left = blended(*heart[at].left, *inTime, cineSmoothing);
        }
    });
}

}  // namespace myofield::analysis
