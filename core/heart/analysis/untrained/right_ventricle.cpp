#include "core/heart/analysis/untrained/right_ventricle.hpp"

#include <algorithm>
#include <cmath>

#include "core/compute/parallel.hpp"
#include "core/methods/phasefield/forcing.hpp"

namespace myofield::analysis {
namespace {

using wall::Ring;

// Pulls are as in wall::CrescentGuide. The RV narrows towards the apex and in systole.
constexpr float apicalGrowPull = 0.1F;
constexpr float apicalShrinkPull = 0.01F;
constexpr float basalGrowPull = 0.025F;
constexpr float basalShrinkPull = 0.03F;
constexpr float phaseGrowPull = 0.18F;
constexpr float phaseShrinkPull = 0.01F;
constexpr float agreedGrowPull = 0.04F;
constexpr float agreedShrinkPull = 0.07F;
constexpr float rightTaper = 0.2F;  // mm of radius for each mm towards the apex
constexpr float clearPoolMm2 = 400.0F;
constexpr float clearestRightMm = 15.0F;
constexpr float narrowestStart = 0.85F;  // of the area in the slice below

constexpr float rightTimeShare = 0.5F;
constexpr float rightCineSmoothing = 0.5F;

struct RightSearch {
    FrameIndex at;
    std::optional<Ring> expected;  ///< without it there is no search
    float growPull = 0;
    float shrinkPull = 0;
};

/// Runs the searches in one batch and keeps what they find, except in corrected frames.
void searchRight(Heart& heart, const std::vector<RightSearch>& searches, wall::Searcher& searcher) {
    std::vector<Image<float>> beliefs(searches.size());
    std::vector<wall::CrescentTask> tasks;
    std::vector<FrameModel*> models;
    tasks.reserve(searches.size());
    models.reserve(searches.size());
    for (const auto& [at, expected, growPull, shrinkPull] : searches) {
        FrameModel& model = heart[at];
        if (!expected || model.rightCorrected || !model.left) continue;
        Image<float>& belief = beliefs[tasks.size()];
        belief = phasefield::beliefOf(hintsOn(heart.request(), at).right);
        tasks.push_back({heart.image(at),
                         *model.left,
                         {*expected, growPull, shrinkPull, heart.rightSide, belief}});
        models.push_back(&model);
    }
    const std::vector<std::optional<Ring>> found = searcher.crescents(tasks);
    for (std::size_t i = 0; i < found.size(); ++i) models[i]->right = found[i];
}

/// The outline of one slice in another, moved as the septum moves.
Ring inSlice(const Heart& heart, FrameIndex from, int slice) {
    Ring ring = *heart[from].right;
    const auto& source = heart[from].left;
    const auto& target = heart[{slice, from.phase}].left;
    if (!source || !target || !heart[{slice, from.phase}].inside) return ring;
    const int ray = static_cast<int>(heart.rightSide) % wall::rays;
    const ImagePoint a =
        wall::alongRay(source->centre(), ray, source->outer.radii[ray], heart.spacing());
    const ImagePoint b =
        wall::alongRay(target->centre(), ray, target->outer.radii[ray], heart.spacing());
    ring.centre = {ring.centre.x + b.x - a.x, ring.centre.y + b.y - a.y};
    return ring;
}

void followRightOneWay(Heart& heart, int start, int step, float pull, wall::Searcher& searcher) {
    const bool apical = step == heart.towardsApex;
    const auto narrowing = static_cast<float>(apical ? rightTaper * heart.spacing().z : 0);
    int last = start;
    for (int slice = start + step; heart.hasSlice(slice); slice += step) {
        // One slice without it may be an artefact; after two it has ended.
        if (!heart[{last, 0}].right || std::abs(slice - last) > 2) {
            if (!heart[{slice, 0}].rightCorrected) heart[{slice, 0}].right.reset();
            continue;
        }
        searchRight(heart,
                    {{{slice, 0},
                      inSlice(heart, {last, 0}, slice).grown(-narrowing),
                      pull * (apical ? apicalGrowPull : basalGrowPull),
                      pull * (apical ? apicalShrinkPull : basalShrinkPull)}},
                    searcher);
        if (heart[{slice, 0}].right) last = slice;
    }
}

/// Searches a slice of the first phase from a point alone, and returns the area found.
float searchRightAfresh(Heart& heart, int slice, ImagePoint point, wall::Searcher& searcher) {
    const FrameModel& model = heart[{slice, 0}];
    if (!model.left) return 0;
    // The point may lie in a horn, so the side is taken again from each outline found.
    Ring outline = Ring::circle(point, 8);
    for (int pass = 0; pass < 2; ++pass) {
        heart.rightSide = wall::rayThrough(model.left->centre(), outline.centre, heart.spacing());
        searchRight(heart, {{{slice, 0}, outline}}, searcher);
        outline = model.right.value_or(outline);
    }
    return model.right ? crescentAreaMm2(outline, model.left->outer, heart.spacing()) : 0;
}

ImagePoint besideSeptum(const wall::Walls& left, int ray, Spacing spacing) {
    constexpr float clearanceMm = 7;
    return wall::alongRay(left.centre(), ray, left.outer.radii[ray] + clearanceMm, spacing);
}

/// The RV is clearest where it is wide, so a faint pool at the click is sought above it.
int firstRightSlice(Heart& heart, Click click, wall::Searcher& searcher) {
    int slice = click.slice;
    while (searchRightAfresh(heart, slice, click.point, searcher) < clearPoolMm2 &&
           std::abs(slice - click.slice) * heart.spacing().z < clearestRightMm &&
           heart.hasSlice(slice - heart.towardsApex)) {
        slice -= heart.towardsApex;
    }
    return slice;
}

void reconcileRight(Heart& heart, const Carrier& carrier, wall::Searcher& searcher) {
    std::vector<Traced> traced(heart.frames());
    parallelFor(heart.frames(), searcher.threads(), [&](int index) {
        const FrameIndex at = heart.frameAt(index);
        if (heart[at].right) traced[index] = carrier.trace(*heart[at].right, at);
    });
    std::vector<RightSearch> searches(heart.frames());
    std::vector<std::optional<Ring>> inTime(heart.frames());
    parallelFor(heart.frames(), searcher.threads(), [&](int index) {
        const FrameIndex at = heart.frameAt(index);
        if (!heart[at].right || !heart[at].left || heart[at].rightCorrected) return;
        std::optional<Ring> expected;
        float weights = 0;
        const auto add = [&](const Ring& ring, FrameIndex from, float weight) {
            weight *= heart[from].rightCorrected ? 4 : 1;
            weights += weight;
            expected = between(expected.value_or(ring), ring, weight / weights);
        };
        for (const int step : {-1, 1}) {
            const FrameIndex from{at.slice, heart.wrapped(at.phase + step)};
            if (from == at || !heart[from].right ||
                !(heart.cine() || (carrier.moves() && from.phase == 0)))
                continue;
            add(carrier.place(traced[heart.indexOf(from)], at), from, rightTimeShare);
        }
        if (heart.cine()) inTime[index] = expected;
        for (const int step : {-1, 1}) {
            const FrameIndex from{at.slice + step, at.phase};
            if (!heart.hasSlice(from.slice) || !heart[from].right) continue;
            add(inSlice(heart, from, at.slice), from, heart.cine() ? 0.2F : 1 - rightTimeShare);
        }
        searches[index] = {at, expected, agreedGrowPull, agreedShrinkPull};
    });
    searchRight(heart, searches, searcher);
    for (int index = 0; index < heart.frames(); ++index) {
        std::optional<Ring>& right = heart[heart.frameAt(index)].right;
        if (const std::optional<Ring>& carried = inTime[index])
            right = between(right.value_or(*carried), *carried, rightCineSmoothing);
    }
}

}  // namespace

std::optional<Click> findRight(const Heart& heart) {
    wall::PerRay depth{};
    for (int slice = 0; slice < heart.slices(); ++slice) {
        const auto& left = heart[{slice, 0}].left;
        const double basal = (heart.middleSlice - slice) * heart.towardsApex * heart.spacing().z;
        if (!left || basal < -5 || basal > 25) continue;
        const wall::PerRay own = bloodBeyond(heart.image({slice, 0}), *left);
        for (int ray = 0; ray < wall::rays; ++ray) depth[ray] += own[ray];
    }
    const auto ray = static_cast<int>(std::max_element(depth.begin(), depth.end()) - depth.begin());
    if (depth[ray] < 1) return std::nullopt;
    const wall::Walls& left = *heart[{heart.middleSlice, 0}].left;
    const ImagePoint point = besideSeptum(left, ray, heart.spacing());
    const PixelIndex pixel = nearestPixel(point);
    if (!heart.image({0, 0}).pixels.contains(pixel.x, pixel.y)) return std::nullopt;
    return Click{point, heart.middleSlice};
}

void followRight(Heart& heart, Click click, const Carrier& carrier, const Options& options,
                 wall::Searcher& searcher) {
    const auto basalMm = [&](int slice) {
        return (click.slice - slice) * heart.towardsApex * heart.spacing().z;
    };
    int start = firstRightSlice(heart, click, searcher);
    if (const auto& left = heart[{click.slice, 0}].left; left && !heart[{start, 0}].right) {
        // Rays from deep in a large, noisy pool can fail to reach its wall; from the septum they
        // do.
        const float side = wall::rayThrough(left->centre(), click.point, heart.spacing());
        start = firstRightSlice(
            heart,
            {besideSeptum(*left, static_cast<int>(side) % wall::rays, heart.spacing()),
             click.slice},
            searcher);
    }
    const float pull = options.neighbours ? 1 : 0;
    followRightOneWay(heart, start, -heart.towardsApex, pull, searcher);
    // It is followed to the apex from above the click, but not from a smaller pool: the atrium.
    for (int slice = start; heart.hasSlice(slice) && basalMm(slice) < clearestRightMm;
         slice -= heart.towardsApex) {
        const float least = narrowestStart * rightAreaMm2(heart, {start, 0});
        if (heart[{slice, 0}].inside && rightAreaMm2(heart, {slice, 0}) > least) start = slice;
    }
    followRightOneWay(heart, start, heart.towardsApex, pull, searcher);

    std::vector<RightSearch> searches(heart.frames() - heart.slices());
    parallelFor(static_cast<int>(searches.size()), searcher.threads(), [&](int index) {
        const FrameIndex at = heart.frameAt(index + heart.slices());
        const FrameIndex from{at.slice, 0};
        if (!heart[from].right) return;
        searches[index] = {at, carrier.carry(*heart[from].right, from, at.phase), phaseGrowPull,
                           phaseShrinkPull};
    });
    searchRight(heart, searches, searcher);
    if (options.neighbours) reconcileRight(heart, carrier, searcher);
}

}  // namespace myofield::analysis
