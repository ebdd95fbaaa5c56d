#include "core/heart/analysis/untrained/valve_plane.hpp"

#include <algorithm>
#include <cmath>

namespace myofield::analysis {
namespace {

constexpr int crossingsInABeat = 8;

struct Fading {
    FrameIndex whole;  ///< the nearest frame that has all of the ventricle
    float scale = 0;
};

template <class Has>
std::optional<Fading> fadingAt(const Heart& heart, FrameIndex at, Has has,
                               bool FrameModel::*corrected) {
    if (heart[at].*corrected || has(heart[at])) return std::nullopt;
    const int crossing = heart.phases() / crossingsInABeat;
    for (int distance = 1; distance <= crossing; ++distance) {
        for (const int offset : {-distance, distance}) {
            const FrameIndex whole{at.slice, heart.wrapped(at.phase + offset)};
            if (heart[whole].*corrected && !has(heart[whole])) return std::nullopt;
            if (!has(heart[whole])) continue;
            const float area = 1 - static_cast<float>(distance) / static_cast<float>(crossing + 1);
            return Fading{whole, std::sqrt(area)};
        }
    }
    return std::nullopt;
}

wall::Ring shrunkTowards(const wall::Ring& ring, ImagePoint point, float scale) {
    return between(wall::Ring{point}, ring, scale);
}

/// The ventricle stays longest against its thickest muscle, opposite the outflow tract.
wall::Walls fadedWalls(const wall::Slice& image, wall::Walls walls, float scale) {
    const wall::PerRay muscle = wall::lowPass(muscleDepth(image, walls), 1);
    const auto ray =
        static_cast<int>(std::max_element(muscle.begin(), muscle.end()) - muscle.begin());
    const wall::PerRay thickness = walls.thickness();
    walls.inner = shrunkTowards(
        walls.inner, wall::alongRay(walls.centre(), ray, walls.inner.radii[ray], image.spacing),
        scale);
    walls.outer = {walls.centre(),
                   wall::perRay([&](int i) { return walls.inner.radii[i] + thickness[i]; })};
    return walls;
}

}  // namespace

void fadeAtValves(Heart& heart) {
    const Heart before = heart;
    for (int index = 0; index < heart.frames(); ++index) {
        const FrameIndex at = heart.frameAt(index);
        if ((at.slice - heart.middleSlice) * heart.towardsApex >= 0) continue;
        const auto hasLeft = [](const FrameModel& model) { return model.left && model.inside; };
        if (const auto fading = fadingAt(before, at, hasLeft, &FrameModel::corrected)) {
            heart[at].left =
                fadedWalls(heart.image(at), *before[fading->whole].left, fading->scale);
            heart[at].inside = true;
        }
        const auto hasRight = [](const FrameModel& model) { return model.right.has_value(); };
        if (const auto fading = fadingAt(before, at, hasRight, &FrameModel::rightCorrected)) {
            const wall::Ring& whole = *before[fading->whole].right;
            heart[at].right = shrunkTowards(whole, whole.centre, fading->scale);
        }
    }
}

}  // namespace myofield::analysis
