#include "core/methods/wall/walls.hpp"

#include "core/methods/wall/steps/host_team.hpp"
#include "core/methods/wall/steps/level_steps.hpp"

namespace myofield::wall {

PerRay Walls::thickness() const {
    return perRay([&](int ray) { return outer.radii[ray] - inner.radii[ray]; });
}

Walls Walls::about(ImagePoint point, Spacing spacing) const {
    return {inner.about(point, spacing), outer.about(point, spacing), levels, shading};
}

Levels measureLevels(const Slice& slice, const Walls& walls) {
    Levels levels;
    withHostTeam([&](HostTeam& team) { levels = levelsWithin(team, slice, walls); });
    return levels;
}

PerRay wallContrast(const Slice& slice, const Walls& walls) {
    HostTeam team;
    PerRay contrast;
    contrastOfWall(team, slice, walls, contrast);
    return contrast;
}

Ring onCleanEdge(const Slice& slice, const Walls& walls) {
    Walls moved = walls;
    withHostTeam([&](HostTeam& team) { moveToCleanEdge(team, slice, moved); });
    return moved.inner;
}

PerRay muscleDepth(const Slice& slice, const Walls& walls) {
    constexpr float step = 0.5F;
    constexpr float thickWallMm = 14;
    const Levels levels = walls.levels;
    const float darkest = 0.6F * levels.scaled(levels.air);
    const PerRay steps = perRay([&](int ray) {
        return within(walls.outer.radii[ray] + 1 - walls.inner.radii[ray], 0, thickWallMm) / step;
    });
    const auto most = static_cast<int>(*std::max_element(steps.begin(), steps.end()));
    PerRay depth{};
    vectorised([&] {
        const Fan fan(hostWaves, slice.pixels, slice.spacing, walls.centre());
        HostTeam::table(most, rays, [&](int i, int ray) {
            const auto done = static_cast<float>(i + 1);
            const float value =
                levels.scaled(fan.at(ray, walls.inner.radii[ray] + (done - 0.5F) * step));
            const float muscle = lesser(value - darkest, 0.3F - value) > 0 ? step : 0;
            depth[ray] += done <= steps[ray] ? muscle : 0;
        });
    });
    return depth;
}

PerRay bloodBeyond(const Slice& slice, const Walls& walls) {
    const PerRay depths = perRay([&](int ray) {
        float depth = 0;
        float share = 1;
        for (int mm = 4; mm < 30; mm += 2) {
            const float value = sampleRay(slice, walls.centre(), ray,
                                          walls.outer.radii[ray] + static_cast<float>(mm));
            // What lies behind something dark counts for little.
            share = std::clamp(walls.levels.scaled(value), 0.0F, std::min(share + 0.1F, 1.0F));
            depth += 2 * share;
        }
        return depth;
    });
    return lowPass(depths, 2);
}

}  // namespace myofield::wall
