#pragma once

#include "core/methods/wall/steps/ring_steps.hpp"
#include "core/methods/wall/steps/wall_grid.hpp"
#include "core/methods/wall/walls.hpp"

// What the image says about each place for either border.
namespace myofield::wall {

inline constexpr float bloodFrom = 0.35F;
inline constexpr float darkInCavity = 0.1F;
inline constexpr float brightInCavity = 0.03F;
inline constexpr float crossingPrice = 0.4F;  // for climbing out of a dark line, such as the septum

inline constexpr float muscleSpread = 0.3F;
inline constexpr float airSpread = 0.6F;  // of the way to air
inline constexpr float muscleGain = 0.05F;
inline constexpr float foreignInWall = 0.15F;
inline constexpr float darkInWall = 0.11F;

// For each unit of intensity that an edge spans between its foot and its top.
inline constexpr float innerEdgeGain = 1.3F;
inline constexpr float innerEdgeTop = 0.25F;
inline constexpr float steepEdgeGain = 0.15F;
inline constexpr float outerEdgeGain = 1.0F;
inline constexpr float outerEdgeFoot = 0.2F;
inline constexpr float outerEdgeTop = 0.6F;
inline constexpr float lungEdgeGain = 0.5F;

inline constexpr float shadingShare = 0.8F;

/// The scaled intensities along each ray.
struct RayValues {
    /// The first and the last sample are repeated this often, and an edge is measured over twice
    /// as many.
    static constexpr int margin = 2;
    /// With room to round the count up to whole vectors, and odd like WallGrid::Profiles.
    std::array<std::array<float, samples + 9>, rays> values;
    // A coil lights one side of the heart more than the other, so each ray has its own levels.
    PerRay muscle;
    PerRay gain;  ///< one over the contrast
    PerRay air;   ///< scaled
    PerRay overAir;
};

template <class Team>
MYOFIELD_HD void levelRays(Team& team, const Fan& fan, const Walls& walls, Levels levels,
                           RayValues& seen) {
    PerRay& brightest = team.scratch.list[0];
    team.largest(4, brightest, [&](int i, int ray) {
        const float share = 0.4F + 0.15F * static_cast<float>(i);
        return levels.scaled(fan.at(ray, share * walls.inner.radii[ray]));
    });
    keepHarmonics(team, brightest, 1, brightest);
    const float usual = sumOverRays(team, [&](int ray) { return brightest[ray]; }) / rays;
    const float span = shadingShare * levels.contrast();
    team.each(rays, [&](int ray) {
        const float muscle = levels.muscle + span * walls.shading[ray];
        const float blood = levels.blood + span * within(brightest[ray] - usual, -0.4F, 0.4F);
        seen.muscle[ray] = muscle;
        seen.gain[ray] = 1 / (blood - muscle);
        seen.air[ray] = lesser((levels.air - muscle) * seen.gain[ray], -0.15F);
        seen.overAir[ray] = 1 / seen.air[ray];
    });
}

/// Fills the first `count` samples of the grid's inner and outer costs, at its steps.
template <class Team>
MYOFIELD_HD void priceBorders(Team& team, const Slice& slice, const Walls& walls, Levels levels,
                              int count, RayValues& seen, WallGrid& grid) {
    constexpr int margin = RayValues::margin;
    const Fan fan = fanOf(team, slice, walls.centre());
    levelRays(team, fan, walls, levels, seen);
    team.table(rays, count + 8, [&](int ray, int i) {
        const float sample = within(static_cast<float>(i - margin), 0, samples - 1);
        seen.values[ray][i] =
            (fan.at(ray, sample * grid.steps[ray]) - seen.muscle[ray]) * seen.gain[ray];
    });
    // The cost of each sample as cavity and as muscle, and then of all up to the middle of each.
    team.table(rays, count, [&](int ray, int i) {
        const float step = grid.steps[ray];
        const float value = seen.values[ray][i + margin];
        const float darkness = within(1 - value * (1 / bloodFrom), -1, 1);
        const float climb = lesser(value, 0.8F) - lesser(seen.values[ray][i + margin - 1], 0.8F);
        const float asCavity = step * darkness * (darkness > 0 ? darkInCavity : brightInCavity) +
                               crossingPrice * greater(climb, 0);
        const float towardsAir = seen.overAir[ray] * (1 / airSpread);
        const float off = value * (value > 0 ? 1 / muscleSpread : towardsAir);
        const float asMuscle =
            step * ((value > 0 ? foreignInWall : darkInWall) * lesser(off * off, 1) - muscleGain);
        grid.inner[ray][i] = asCavity - asMuscle;
        grid.outer[ray][i] = asMuscle;
    });
    team.each(2 * rays, [&](int line) {
        auto& costs = (line < rays ? grid.inner : grid.outer)[line & (rays - 1)];
        float sum = 0;
        for (int i = 0; i < count; ++i) {
            const float own = costs[i];
            costs[i] = sum + own * 0.5F;
            sum += own;
        }
    });
    team.table(rays, count, [&](int ray, int i) {
        const float before = seen.values[ray][i];
        const float after = seen.values[ray][i + 2 * margin];
        const auto rise = [&](float low, float high) {
            return within(after, low, high) - within(before, low, high);
        };
        const float air = seen.air[ray];
        const float inner =
            grid.inner[ray][i] + innerEdgeGain * rise(0, innerEdgeTop) + steepEdgeGain * rise(0, 1);
        const float outer = grid.outer[ray][i] -
                            outerEdgeGain * rise(outerEdgeFoot * air, outerEdgeTop) -
                            lungEdgeGain * greater(rise(air, 0) * seen.overAir[ray], 0);
        grid.inner[ray][i] = inner;
        grid.outer[ray][i] = outer;
    });
    team.table(slice.blindCount, count, [&](int nth, int i) {
        const int ray = (slice.blindFrom + nth) & (rays - 1);
        grid.inner[ray][i] = grid.outer[ray][i] = 0;
    });
}

}  // namespace myofield::wall
