#include "core/analysis/left_ventricle.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/contours.hpp"
#include "core/base/error.hpp"
#include "core/base/statistics.hpp"
#include "core/compute/parallel.hpp"
#include "core/phasefield/forcing.hpp"
#include "core/wall/wall_search.hpp"

namespace myofield::analysis {
namespace {

using wall::Guide;
using wall::Walls;

// Pulls are as in wall::Guide: from one slice to the next, from one phase to the next, and
// towards what the neighbours agree on.
constexpr float sliceInnerPull = 0.02F;
constexpr float sliceOuterPull = 0.03F;
constexpr float sliceThicknessPull = 0.03F;
constexpr float sliceDrift = 0.7F;
constexpr float phaseInnerPull = 0.01F;
constexpr float phaseOuterPull = 0.06F;
constexpr float phaseThicknessPull = 0.01F;
constexpr float cinePull = 0.05F;
constexpr float agreedInnerPull = 0.04F;
constexpr float agreedOuterPull = 0.08F;
constexpr float agreedThicknessPull = 0.02F;
constexpr float agreedDrift = 0.7F;

constexpr float leastTaper = 0.1F;  // mm of radius for each mm towards the apex
constexpr float directionReachMm = 45.0F;
constexpr float votingMuscle = 0.6F;  // of the middle slice's; atria have less
constexpr float anchorStepMm = 10.0F;
constexpr float rightClickMm = 5.0F;  // around it there is no LV cavity
constexpr float anchorOvalPrice = 4.0F;
constexpr float rivalOvalPrice = 2.0F;
constexpr float keptContrast = 0.8F;  // of the first phase's
constexpr float outgrownMm = 3.0F;
constexpr float strayPrice = 0.03F;
constexpr float firstPhaseShare = 0.5F;
constexpr float cineSmoothing = 0.5F;

/// Searches from the expected walls and, if `alsoAfresh`, from their centre alone.
void search(Heart& heart, FrameIndex at, Guide guide, bool alsoAfresh,
            const Walls* firstPhase = nullptr) {
    FrameModel& model = heart[at];
    if (model.corrected) return;
    const wall::Slice image = heart.image(at);
    const Image<float> belief = phasefield::beliefOf(hintsOn(heart.request(), at).cavity);
    guide.belief = belief;
    if (firstPhase != nullptr) guide.leastContrast = keptContrast * firstPhase->levels.contrast();

    const auto price = [&](const wall::Found& found) {
        return found.guidedCost + rivalOvalPrice * found.walls.outer.ovalness() +
               strayPrice *
                   distanceMm(found.walls.centre(), guide.expected.centre(), image.spacing);
    };
    wall::Found best = followWalls(image, model.left.value_or(guide.expected), guide);
    if (alsoAfresh) {
        const wall::Found other =
            followWalls(image, findWalls(image, guide.expected.centre(), belief).walls, guide);
        if (price(other) < price(best)) best = other;
    }
    // A cavity that outgrows both the first phase's and the expected one has swallowed its wall.
    const bool swallowed =
        firstPhase != nullptr && guide.outerPull > 0 &&
        best.walls.inner.radiusMm() >
            std::max(firstPhase->inner.radiusMm(), guide.expected.inner.radiusMm()) + outgrownMm;
    model.left = swallowed ? guide.expected : best.walls;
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
    const float narrowing = std::clamp(trend, least, 6 * least);
    return grown(last, -narrowing, -narrowing);
}

/// Starts from the clearest and most typical of the walls in the slices around the click.
void anchor(Heart& heart, Click click, bool lookAround, int threads) {
    heart.middleSlice = click.slice;
    if (heart[{click.slice, 0}].left) return;
    const int stride = std::max(1, static_cast<int>(std::lround(anchorStepMm / heart.spacing().z)));
    std::vector<int> slices{click.slice};
    for (const int offset : {-stride, stride}) {
        const int slice = click.slice + offset;
        if (lookAround && heart.hasSlice(slice) && !heart[{slice, 0}].corrected)
            slices.push_back(slice);
    }
    const std::optional<Click>& right = heart.request().rv;
    const auto findFrom = [&](int slice, ImagePoint point) {
        const wall::Slice image = heart.image({slice, 0});
        SliceHints hints = hintsOn(heart.request(), {slice, 0}).cavity;
        if (right && std::abs(right->slice - slice) <= stride) {
            if (hints.keepOut.empty())
                hints.keepOut = Mask(image.pixels.columns, image.pixels.rows);
            paintStroke({&right->point, 1}, rightClickMm, image.spacing, 1, hints.keepOut);
        }
        return findWalls(image, point, phasefield::beliefOf(hints));
    };
    // A click near the wall sees the cavity askew; the first result's centre does not.
    std::vector<wall::Found> found(2 * slices.size());
    parallelFor(static_cast<int>(slices.size()), threads, [&](int i) {
        found[i] = findFrom(slices[i], click.point);
        found[slices.size() + i] = findFrom(slices[i], found[i].walls.centre());
    });
    std::vector<float> radii(found.size());
    std::transform(found.begin(), found.end(), radii.begin(),
                   [](const wall::Found& one) { return one.walls.outer.radiusMm(); });

    double least = HUGE_VAL;
    std::size_t best = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
        const Walls& walls = found[i].walls;
        const bool missed = walls.outer.depthOf(click.point, heart.spacing()) < 0 ||
                            (right && walls.inner.depthOf(right->point, heart.spacing()) > 0);
        const double price = found[i].cost + anchorOvalPrice * walls.outer.ovalness() +
                             std::abs(std::log(radii[i] / median(radii))) + (missed ? 10 : 0);
        if (price < least) best = i;
        least = std::min(least, price);
    }
    if (found[best].walls.levels.flat())
        fail("no left ventricle was found: the image is blank there");
    heart.middleSlice = slices[best % slices.size()];
    FrameModel& model = heart[{heart.middleSlice, 0}];
    model.left = found[best].walls;
    model.cost = found[best].cost;
    model.inside = true;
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

/// The ventricles narrow towards the apex: the left by its radius, and the right by its depth.
int apexDirection(const Heart& heart) {
    const auto muscleAt = [&](int slice) {
        const Walls* walls = wallsAt(heart, slice, 0);
        return walls != nullptr ? median(muscleDepth(heart.image({slice, 0}), *walls)) : -1;
    };
    const double least = votingMuscle * muscleAt(heart.middleSlice);
    const int reach = std::max(2, static_cast<int>(directionReachMm / heart.spacing().z));
    int first = 0;
    int last = 0;
    while (first > -reach && muscleAt(heart.middleSlice + first - 1) > least) --first;
    while (last < reach && muscleAt(heart.middleSlice + last + 1) > least) ++last;
    std::vector<std::pair<float, float>> sizes;
    for (int offset = first; offset <= last; ++offset) {
        const Walls* walls = wallsAt(heart, heart.middleSlice + offset, 0);
        const wall::PerRay right =
            bloodBeyond(heart.image({heart.middleSlice + offset, 0}), *walls);
        sizes.emplace_back(walls->outer.radiusMm(), *std::max_element(right.begin(), right.end()));
    }
    // Every pair of slices has a bounded vote, so that one poor slice cannot decide.
    float widening = 0;
    for (std::size_t later = 0; later < sizes.size(); ++later) {
        for (std::size_t earlier = 0; earlier < later; ++earlier) {
            widening += std::clamp(sizes[later].first - sizes[earlier].first, -4.0F, 4.0F) +
                        std::clamp(sizes[later].second - sizes[earlier].second, -4.0F, 4.0F);
        }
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
    anchor(heart, click, options.neighbours, threads);
    std::array<Heart, 2> sides{heart, heart};
    parallelFor(2, threads, [&](int side) {
        followOneWay(sides[side], 2 * side - 1, heart.slices(), false, options.neighbours);
    });
    for (int slice = 0; slice < heart.slices(); ++slice) {
        heart[{slice, 0}] = sides[slice > heart.middleSlice ? 1 : 0][{slice, 0}];
    }
    heart.towardsApex = apexDirection(heart);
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
                !heart.cine(), wallsAt(heart, at.slice, 0));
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
               false, at.phase != 0 ? wallsAt(before, at.slice, 0) : nullptr);
        if (heart.cine() && inTime) {
            Walls& walls = *heart[at].left;
            walls = blended(walls, *inTime, cineSmoothing);
            walls.inner = onCleanEdge(heart.image(at), walls);
        }
    });
}

}  // namespace myofield::analysis
