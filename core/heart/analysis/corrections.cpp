#include <algorithm>
#include <cstdlib>

#include "core/base/contours.hpp"
#include "core/base/masks.hpp"
#include "core/heart/analysis/carrying.hpp"
#include "core/heart/analysis/labelling.hpp"
#include "core/heart/analysis/parts.hpp"
#include "core/methods/phasefield/forcing.hpp"
#include "core/methods/wall/crescent_search.hpp"
#include "core/methods/wall/wall_search.hpp"

namespace myofield::analysis {
namespace {

// The reader has looked at these borders, so they hold against all but a clear edge.
constexpr float keptPull = 0.1F;
constexpr float carriedPull = 0.15F;
constexpr float acrossSlicesPull = 0.08F;
constexpr double strokeReachMm = 4;

/// Fits the borders of `expected` to a frame, under its strokes. What is corrected there stays.
void refit(Heart& heart, FrameIndex at, const FrameModel& expected, float pull, float drift) {
    const wall::Slice image = heart.image(at);
    const FrameHints hints = hintsOn(heart.request(), at);
    FrameModel model{.right = expected.right,
                     .corrected = heart[at].corrected,
                     .rightCorrected = heart[at].rightCorrected};
    const Image<float> belief = phasefield::beliefOf(hints.cavity);
    if (model.corrected) {
        model.left = heart[at].left;
    } else if (expected.left) {
        model.left =
            followWalls(image, *expected.left, {*expected.left, pull, pull, 0, drift, belief})
                .walls;
    } else if (const auto seed = centroid(hints.cavity.grow)) {
        model.left = findWalls(image, *seed, belief).walls;
    }
    if (const auto seed = centroid(hints.right.grow); seed && !model.right) {
        model.right = wall::Ring::circle(*seed, 8);
        pull = 0;
    }
    if (model.left && model.right) {
        const Image<float> pool = phasefield::beliefOf(hints.right);
        const float side =
            wall::rayThrough(model.left->centre(), model.right->centre, image.spacing);
        model.right =
            followCrescent(image, *model.left, {*model.right, 2 * pull, 2 * pull, side, pool});
    }
    heart[at] = model;
}

/// The reader may have overruled a clear edge, so a carried border is only adjusted.
void holdNear(wall::Walls& walls, const wall::Walls& carried, Spacing spacing) {
    constexpr float leewayMm = 2.5F;
    walls = walls.about(carried.centre(), spacing);
    for (const auto border : {&wall::Walls::inner, &wall::Walls::outer}) {
        for (int ray = 0; ray < wall::rays; ++ray) {
            const float expected = (carried.*border).radii[ray];
            float& radius = (walls.*border).radii[ray];
            radius = std::clamp(radius, expected - leewayMm, expected + leewayMm);
        }
    }
}

std::vector<Mask> labelsOf(const Heart& heart, std::span<const FrameIndex> frames,
                           const Backend& backend) {
    const Volume<float>& pixels = heart.request().stack->pixels;
    std::vector<Mask> labels(frames.size(), Mask(pixels.columns(), pixels.rows()));
    const std::vector<LabelView> views(labels.begin(), labels.end());
    RunControl control;
    labelFrames(heart, frames, views, backend, control);
    return labels;
}

/// `before`, with those of the changes in `solved` that touch a stroke. The searches also move
/// borders that the reader did not object to, and which a model may have drawn better.
Mask changedAtStrokes(MaskView before, const Mask& solved, const Request& strokes) {
    Mask touched(before.columns, before.rows);
    for (const auto& [label, mark] : strokes.strokes) {
        if (mark.kind == Mark::Kind::Outline) fillPolygon(mark.points, 1, touched);
        paintStroke(mark.points, mark.radiusMm + strokeReachMm, strokes.stack->geometry.spacing, 1,
                    touched);
    }
    std::vector<std::uint8_t> changed(solved.size());
    std::ranges::transform(before, solved, changed.begin(), std::not_equal_to());
    Mask labels(before);
    for (const Part& part : connectedParts(changed, {before.columns, before.rows})) {
        if (!part.anyPixel([&](int i) { return touched[i] != 0; })) continue;
        part.forEachPixel([&](int i) { labels[i] = solved[i]; });
    }
    encloseCavity(labels, boundingRegion(labels));
    return labels;
}

/// In phases, of which a slice counts as several.
int stepsBetween(const Heart& heart, FrameIndex a, FrameIndex b) {
    return std::min(heart.wrapped(a.phase - b.phase), heart.wrapped(b.phase - a.phase)) +
           3 * std::abs(a.slice - b.slice);
}

}  // namespace

Mask resolveFrame(const Request& request, StructureFrame at, MaskView before,
                  const Backend& backend) {
    validateFrame(request, at.frame);
    Request strokesOnly{.stack = request.stack, .strokes = request.strokes};
    std::erase_if(strokesOnly.strokes, [&](const Stroke& stroke) {
        return FrameIndex{stroke.mark.slice, stroke.mark.phase} != at.frame ||
               (stroke.label != Background && !belongsTo(stroke.label, at.structure));
    });
    validate(strokesOnly);
    if (strokesOnly.strokes.empty()) return Mask(before);

    Heart heart(strokesOnly);
    refit(heart, at.frame, modelOfLabels(before, heart.image(at.frame)), keptPull, 0);
    const Mask solved =
        withStructure(before, at.structure, labelsOf(heart, {&at.frame, 1}, backend).front());
    return changedAtStrokes(before, solved, strokesOnly);
}

std::vector<Mask> carry(const Request& request, StructureFrame carried,
                        std::span<const FrameIndex> targets, const Backend& backend) {
    const FrameIndex source = carried.frame;
    const bool right = carried.structure == Structure::Rv;
    validate(request);
    validateLabels(request);
    validateFrame(request, source);
    for (const FrameIndex target : targets) validateFrame(request, target);
    Heart heart(request);
    for (const StructureInfo& info : structureTable) heart.fix({info.structure, source});
    // The RV is fitted against each target's own LV.
    for (const FrameIndex target : targets) {
        if (right) heart.fix({Structure::Lv, target});
    }
    const bool throughTime = std::any_of(targets.begin(), targets.end(), [&](FrameIndex target) {
        return target.phase != source.phase;
    });
    RunControl control;
    const Carrier carrier =
        throughTime ? Carrier(heart, {&source, 1}, backend, control) : Carrier();

    const auto nearestTo = [&](FrameIndex place) {
        return [&heart, place](FrameIndex a, FrameIndex b) {
            return stepsBetween(heart, a, place) < stepsBetween(heart, b, place);
        };
    };
    std::vector<FrameIndex> order(targets.begin(), targets.end());
    std::stable_sort(order.begin(), order.end(), nearestTo(source));
    std::vector<FrameIndex> done{source};
    for (const FrameIndex at : order) {
        if (!(right ? heart[at].rightCorrected : heart[at].corrected)) {
            // Within its slice the source is carried directly, so the correction does not fade.
            const bool sameSlice = at.slice == source.slice;
            const FrameIndex from =
                sameSlice ? source : *std::min_element(done.begin(), done.end(), nearestTo(at));
            FrameModel expected = heart[from];
            if (expected.left) expected.left = carrier.carry(*expected.left, from, at.phase);
            if (expected.right) expected.right = carrier.carry(*expected.right, from, at.phase);
            refit(heart, at, expected, sameSlice ? carriedPull : acrossSlicesPull,
                  sameSlice ? 0 : 0.7F);
            if (sameSlice && expected.left && !right)
                holdNear(*heart[at].left, *expected.left, heart.spacing());
        }
        done.push_back(at);
    }
    std::vector<Mask> labels = labelsOf(heart, targets, backend);
    for (std::size_t i = 0; i < targets.size(); ++i) {
        labels[i] = withStructure(request.labels.frame(targets[i].slice, targets[i].phase),
                                  carried.structure, labels[i]);
    }
    return labels;
}

}  // namespace myofield::analysis
