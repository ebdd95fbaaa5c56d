#pragma once

#include "core/methods/wall/steps/ring_steps.hpp"
#include "core/methods/wall/walls.hpp"

// The work behind the functions of walls.hpp that a search needs, for a team.
namespace myofield::wall {

inline constexpr float bloodRank = 0.75F;  // above the median: papillary muscles lie in the cavity
inline constexpr float muscleRank = 0.7F;
inline constexpr float firstMuscleRank = 0.7F;
inline constexpr float cleanEdgeMm = 0.12F;   // half of the edge lies this near a smooth curve
inline constexpr float leastOverAir = 0.15F;  // the contrast, as a share of blood over air

/// Adds the level of air, and keeps all three apart and in order, even in a blank image.
template <class Team>
MYOFIELD_HD Levels withAir(Team& team, const Fan& fan, float muscle, float blood) {
    float air = quantileOver(team, 4, 0.02, [&](int row, int ray) {
        return fan.at(ray, static_cast<float>(row < 3 ? 30 + 15 * row : 80));
    });
    air = lesser(lesser(air, muscle), blood - (1e-4F * fabsf(blood) + 1e-12F));
    return {air, lesser(muscle, blood - leastOverAir * (blood - air)), blood};
}

template <class Team>
MYOFIELD_HD Levels levelsWithin(Team& team, const Slice& slice, const Walls& walls) {
    const Fan fan = fanOf(team, slice, walls.centre());
    const auto shareOf = [](int row) { return lesser(0.25F * static_cast<float>(row + 1), 0.7F); };
    const auto seen = [&](int ray, float radius) {
        return presentIf(!slice.blind(ray), fan.at(ray, radius));
    };
    const float blood = quantileOver(team, 3, bloodRank, [&](int row, int ray) {
        return seen(ray, shareOf(row) * walls.inner.radii[ray]);
    });
    const float muscle = quantileOver(team, 3, muscleRank, [&](int row, int ray) {
        return seen(ray,
                    mixed(walls.inner.radii[ray], walls.outer.radii[ray], shareOf(row) + 0.05F));
    });
    return withAir(team, fan, muscle, blood);
}

/// A first guess at the levels, from a point in the blood.
template <class Team>
MYOFIELD_HD Levels guessLevels(Team& team, const Slice& slice, ImagePoint seed, float reachMm) {
    const Fan fan = fanOf(team, slice, seed);
    const float blood = quantileOver(team, 1, bloodRank, [&](int, int ray) {
        return fan.at(ray, 1 + static_cast<float>(ray & 3) * reachMm / 24);
    });
    // Every ray crosses muscle, and some go on into darker lung.
    PerRay& darkness = team.scratch.list[1];
    team.largest(static_cast<int>(reachMm) - 1, darkness,
                 [&](int i, int ray) { return -fan.at(ray, static_cast<float>(i + 1)); });
    const float muscle = quantileOver(team, 1, firstMuscleRank,
                                      [&](int, int ray) { return -darkness[slice.seeing(ray)]; });
    return withAir(team, fan, muscle, blood);
}

template <class Team>
MYOFIELD_HD void contrastOfWall(Team& team, const Slice& slice, const Walls& walls, PerRay& into) {
    const Fan fan = fanOf(team, slice, walls.centre());
    PerRay& darkness = team.scratch.list[0];
    team.largest(5, darkness, [&](int i, int ray) {
        const float share = 0.1F + 0.2F * static_cast<float>(i);
        return -fan.at(ray, mixed(walls.inner.radii[ray], walls.outer.radii[ray], share));
    });
    team.each(rays,
              [&](int ray) { into[ray] = 1 - walls.levels.scaled(-darkness[slice.seeing(ray)]); });
}

/// Sets the levels and the shading to what the borders enclose.
template <class Team>
MYOFIELD_HD void measureTissues(Team& team, const Slice& slice, Walls& walls) {
    const Levels levels = levelsWithin(team, slice, walls);
    team.once([&] { walls.levels = levels; });
    PerRay& shading = walls.shading;
    contrastOfWall(team, slice, walls, shading);
    const float usual = medianOverRays(team, [&](int ray) { return shading[ray]; });
    team.each(rays, [&](int ray) { shading[ray] = within(usual - shading[ray], -0.25F, 0.25F); });
    keepHarmonics(team, shading, 2, shading);
}

/// The radius near the ring's at which the intensity is half-way from muscle to the blood inside.
template <class Team>
MYOFIELD_HD void halfwayUpEdge(Team& team, const Slice& slice, const Ring& ring, float muscle,
                               PerRay& into) {
    constexpr float step = 0.5F;
    constexpr int steps = 10;
    const Fan fan = fanOf(team, slice, ring.centre);
    auto& values = team.scratch.list;
    const auto radiusAt = [&](float i, int ray) { return ring.radii[ray] + (3 - i) * step; };
    team.table(steps + 4, rays, [&](int i, int ray) {
        values[i][ray] = fan.at(ray, radiusAt(static_cast<float>(i), ray));
    });
    team.each(rays, [&](int ray) {
        // Fat may lie just behind a thin wall, so the climb starts from the darkest place.
        int darkest = 0;
        for (int i = 1; i < steps - 2; ++i) {
            if (values[i][ray] < values[darkest][ray]) darkest = i;
        }
        float brightest = -infinite;
        for (int i = darkest; i < steps + 4; ++i) brightest = greater(brightest, values[i][ray]);
        const float half = (brightest + greater(muscle, values[darkest][ray])) / 2;
        int i = darkest + 1;
        while (i < steps && values[i][ray] < half) ++i;
        const float rise = values[i][ray] - values[i - 1][ray];
        const float back = rise > 0 ? within((values[i][ray] - half) / rise, 0, 1) : 0;
        into[ray] = greater(radiusAt(static_cast<float>(i) - back, ray), step);
    });
}

/// Sets `smooth` to a smooth curve half-way up the blood's edge. Returns 1 where the edge follows
/// it, and 0 where trabeculae roughen it.
template <class Team>
MYOFIELD_HD float followBloodEdge(Team& team, const Slice& slice, const Walls& walls,
                                  PerRay& smooth) {
    PerRay& halfway = team.scratch.list[listRows - 1];
    halfwayUpEdge(team, slice, walls.inner, walls.levels.muscle, halfway);
    keepHarmonics(team, halfway, 3, smooth);
    const float rough =
        medianOverRays(team, [&](int ray) { return fabsf(halfway[ray] - smooth[ray]); });
    return within(2 - rough / cleanEdgeMm, 0, 1);
}

template <class Team>
MYOFIELD_HD void moveToCleanEdge(Team& team, const Slice& slice, Walls& walls) {
    PerRay& smooth = team.scratch.list[listRows - 2];
    const float clean = followBloodEdge(team, slice, walls, smooth);
    PerRay& inner = walls.inner.radii;
    team.each(rays, [&](int ray) { inner[ray] = mixed(inner[ray], smooth[ray], clean); });
}

}  // namespace myofield::wall
