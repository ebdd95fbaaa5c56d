#include "core/heart/analysis/heart.hpp"

#include <algorithm>

#include "core/base/contours.hpp"
#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/base/outlines.hpp"
#include "core/methods/wall/crescent_search.hpp"

namespace myofield::analysis {
namespace {

void validateClick(const std::optional<Click>& click, const char* name, const Extent& extent) {
    if (!click) return;
    const auto [x, y] = click->point;
    if (!(x >= -0.5 && x < extent.columns - 0.5 && y >= -0.5 && y < extent.rows - 0.5) ||
        click->slice < 0 || click->slice >= extent.slices) {
        fail("the ", name, " click ", x, ",", y, ",", click->slice,
             " is outside the image, which is ", toText(extent.onePhase()));
    }
}

/// Adds the pixels of `stroke` to one side of the hints, and takes them from the other.
void addStroke(SliceHints& hints, const Mask& stroke, bool belongs) {
    Mask& own = belongs ? hints.grow : hints.keepOut;
    Mask& other = belongs ? hints.keepOut : hints.grow;
    if (own.empty()) own = Mask(stroke.columns(), stroke.rows());
    const Region region = boundingRegion(stroke);
    for (int y = region.y; y < region.y + region.rows; ++y) {
        for (int x = region.x; x < region.x + region.columns; ++x) {
            if (stroke(x, y) == 0) continue;
            own(x, y) = 1;
            if (!other.empty()) other(x, y) = 0;
        }
    }
}

/// The outline of the largest part of the pixels whose label lies from `low` to `high`.
Contour largestOutline(MaskView labels, Label low, Label high) {
    const Region region = boundingRegion(labels, 2);
    Mask part = crop(labels, region);
    for (std::uint8_t& value : part) value = value >= low && value <= high;
    Contour largest;
    for (Contour& outline : smoothOutlines(part)) {
        if (signedArea(outline) > signedArea(largest)) largest = std::move(outline);
    }
    for (ImagePoint& point : largest) point = {point.x + region.x, point.y + region.y};
    return largest;
}

}  // namespace

Heart::Heart(const Request& request) : request_(&request), models_(frames()) {
    for (const StructureFrame at : request.corrected) fix(at);
}

void Heart::takeCorrected(Structure structure) {
    for (const StructureFrame at : request_->corrected) {
        if (at.structure == structure) fix(at);
    }
}

void Heart::fix(StructureFrame at) {
    const auto [slice, phase] = at.frame;
    const FrameModel drawn = modelOfLabels(request_->labels.frame(slice, phase), image(at.frame));
    FrameModel& model = (*this)[at.frame];
    if (at.structure == Structure::Rv) {
        model.right = drawn.right;
        model.rightCorrected = true;
    } else {
        model.left = drawn.left;
        model.inside = drawn.inside;
        model.corrected = true;
    }
}

wall::Slice Heart::image(FrameIndex at) const {
    return {request_->stack->pixels.frame(at.slice, at.phase), spacing()};
}

void validateFrame(const Request& request, FrameIndex frame) {
    const Extent& extent = request.stack->pixels.extent();
    if (frame.slice < 0 || frame.slice >= extent.slices || frame.phase < 0 ||
        frame.phase >= extent.phases) {
        fail("slice ", frame.slice, " of phase ", frame.phase, " is outside the stack, which is ",
             toText(extent));
    }
}

void validateLabels(const Request& request) {
    if (request.labels.extent() != request.stack->pixels.extent()) {
        fail("the labels are ", toText(request.labels.extent()), " but the stack is ",
             toText(request.stack->pixels.extent()));
    }
}

void validate(const Request& request) {
    if (!request.stack || request.stack->pixels.empty()) fail("there is no image to analyse");
    validateClick(request.lv, "LV", request.stack->pixels.extent());
    validateClick(request.rv, "RV", request.stack->pixels.extent());
    for (const Stroke& stroke : request.strokes) {
        validateFrame(request, {stroke.mark.slice, stroke.mark.phase});
        for (const ImagePoint point : stroke.mark.points) {
            if (!std::isfinite(point.x + point.y + stroke.mark.radiusMm)) {
                fail("a stroke on slice ", stroke.mark.slice, " is outside the image");
            }
        }
    }
    for (const StructureFrame at : request.corrected) validateFrame(request, at.frame);
    if (!request.corrected.empty()) validateLabels(request);
}

float rightAreaMm2(const Heart& heart, FrameIndex at) {
    const FrameModel& model = heart[at];
    if (!model.right) return 0;
    return model.left ? crescentAreaMm2(*model.right, model.left->outer, heart.spacing())
                      : model.right->areaMm2();
}

FrameHints hintsOn(const Request& request, FrameIndex frame) {
    FrameHints hints;
    for (const auto& [label, mark] : request.strokes) {
        if (FrameIndex{mark.slice, mark.phase} != frame) continue;
        Mask pixels(request.stack->pixels.columns(), request.stack->pixels.rows());
        if (mark.kind == Mark::Kind::Outline) fillPolygon(mark.points, 1, pixels);
        paintStroke(mark.points, mark.radiusMm, request.stack->geometry.spacing, 1, pixels);
        if (mark.kind != Mark::Kind::KeepOut) {
            // A pixel has one label, so claiming it for one denies it to the others.
            addStroke(hints.cavity, pixels, label == LvCavity);
            addStroke(hints.wall, pixels, label == LvCavity || label == LvMyocardium);
            addStroke(hints.right, pixels, label == RvCavity);
            addStroke(hints.muscle, pixels, label == LvMyocardium);
        } else if (label != Background) {
            addStroke(label == LvCavity   ? hints.cavity
                      : label == RvCavity ? hints.right
                                          : hints.muscle,
                      pixels, false);
        }
    }
    return hints;
}

std::optional<wall::Walls> wallsOfLabels(MaskView labels, const wall::Slice& image) {
    const Contour cavity = largestOutline(labels, LvCavity, LvCavity);
    if (cavity.empty()) return std::nullopt;
    wall::Walls walls{wall::Ring::around(cavity, image.spacing)};
    walls.outer = wall::Ring::of(largestOutline(labels, LvMyocardium, LvCavity), walls.centre(),
                                 image.spacing);
    for (int ray = 0; ray < wall::rays; ++ray) {
        walls.outer.radii[ray] = std::max(walls.outer.radii[ray], walls.inner.radii[ray] + 1);
    }
    walls.levels = wall::measureLevels(image, walls);
    return walls;
}

FrameModel modelOfLabels(MaskView labels, const wall::Slice& image) {
    FrameModel model{.left = wallsOfLabels(labels, image)};
    model.inside = model.left.has_value();
    const Contour right = largestOutline(labels, RvCavity, RvCavity);
    if (!right.empty()) model.right = wall::Ring::around(convexHull(right), image.spacing);
    return model;
}

}  // namespace myofield::analysis
