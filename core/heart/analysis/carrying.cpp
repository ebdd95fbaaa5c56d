#include "core/heart/analysis/carrying.hpp"

#include "core/methods/phasefield/forcing.hpp"

namespace myofield::analysis {
namespace {

constexpr float rightReachMm = 30.0F;
constexpr float latticeMm = 12.0F;
constexpr int motionLevels = 3;
constexpr float motionTolerance = 0.02F;

}  // namespace

Carrier::Carrier(const Heart& heart, std::span<const FrameIndex> frames, const Backend& backend,
                 RunControl& control)
    : spacing_(heart.spacing()) {
    motion::TrackRequest request{.reference = frames.front().phase};
    Contour covered;
    for (const FrameIndex at : frames) {
        if (!heart[at].left || !heart[at].inside) continue;
        request.slices.push_back(at.slice);
        const Contour outline = heart[at].left->outer.grown(rightReachMm).contour(spacing_);
        covered.insert(covered.end(), outline.begin(), outline.end());
    }
    if (covered.empty()) return;
    const Volume<float>& pixels = heart.request().stack->pixels;
    request.region = phasefield::regionAround(covered, pixels.columns(), pixels.rows());
    // The wall search corrects what is carried, so a coarse field will do.
    const motion::Options options{.dimensions = motion::Dimensions::Two,
                                  .latticeMm = latticeMm,
                                  .levels = motionLevels,
                                  .tolerance = motionTolerance};
    tracking_ = track(pixels, spacing_, request, options, backend, control);
}

wall::Ring Carrier::carry(const wall::Ring& ring, FrameIndex from, int phase) const {
    return from.phase == phase ? ring : place(trace(ring, from), {from.slice, phase});
}

wall::Walls Carrier::carry(const wall::Walls& walls, FrameIndex from, int phase) const {
    return from.phase == phase ? walls : place(trace(walls, from), {from.slice, phase});
}

Traced Carrier::trace(const wall::Ring& ring, FrameIndex from) const {
    if (!moves()) return {ring};
    return {ring,
            tracking_.carry(ring.contour(spacing_), from.slice, from.phase, tracking_.reference)};
}

TracedWalls Carrier::trace(const wall::Walls& walls, FrameIndex from) const {
    return {walls, trace(walls.inner, from), trace(walls.outer, from)};
}

wall::Ring Carrier::place(const Traced& traced, FrameIndex to) const {
    if (!moves()) return traced.ring;
    Contour moved = traced.origin;
    for (ImagePoint& point : moved) point = tracking_.fields[to.phase].carry(point, to.slice);
    return wall::Ring::around(moved, spacing_);
}

wall::Walls Carrier::place(const TracedWalls& traced, FrameIndex to) const {
    wall::Walls moved = traced.walls;
    moved.inner = place(traced.inner, to);
    moved.outer = place(traced.outer, to).about(moved.centre(), spacing_);
    return moved;
}

}  // namespace myofield::analysis
