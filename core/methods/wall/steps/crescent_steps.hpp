#pragma once

#include "core/methods/wall/steps/crescent_costs.hpp"
#include "core/methods/wall/steps/ring_steps.hpp"

// The search of crescent_search.hpp, for a team.
namespace myofield::wall {

inline constexpr int longestJump = 12;
inline constexpr float jumpPrice = 0.02F;
inline constexpr float jumpSquarePrice = 0.003F;
inline constexpr float valleyNoise = 0.03F;
inline constexpr float ripplesIgnored = 2.0F;
inline constexpr float poolRank = 0.7F;
inline constexpr float dimmestPool = 0.6F;

inline constexpr int crescentOrder = 10;
inline constexpr float freeWallMm = 0.8F;
inline constexpr float deepestCentreMm = 8.0F;
inline constexpr float thinnestPoolMm = 6.0F;  // a layer of fat is thinner
inline constexpr float dimLayerMm = 8.0F;
inline constexpr float dimLayer = 0.7F;
inline constexpr float leastPoolMm2 = 20.0F;

/// A polar grid over an outline, and how far each of its places lies outside the left ventricle.
struct PoolGrid {
    static constexpr int steps = 12;
    std::array<PerRay, steps> clear;

    MYOFIELD_HD static float radius(const Ring& outline, int step, int ray) {
        return (static_cast<float>(step) + 0.5F) * (outline.radii[ray] * (1.0F / steps));
    }
};

/// An outline's part outside the left ventricle.
struct Pool {
    float areaMm2;
    Offset middle;  ///< from the outline's centre
};

template <class Team>
MYOFIELD_HD Pool measurePool(Team& team, const Ring& outline, const Ring& left, Spacing spacing,
                             PoolGrid& grid) {
    const Waves& waves = team.waves();
    const Offset origin = offsetMm(left.centre, outline.centre, spacing);
    team.table(PoolGrid::steps, rays, [&](int step, int ray) {
        const float mm = PoolGrid::radius(outline, step, ray);
        const Offset place{origin.x + mm * waves.cosine(ray), origin.y + mm * waves.sine(ray)};
        grid.clear[step][ray] = -depthIn(left.radii, place, rayAlong(place));
    });
    PerRay& area = team.scratch.list[0];
    PerRay& moment = team.scratch.list[1];
    team.template scan<2>(PoolGrid::steps, [&](int step, int ray, std::array<float, 2>& sum) {
        constexpr float sector = 2 * std::numbers::pi_v<float> / rays / PoolGrid::steps;
        const float mm = PoolGrid::radius(outline, step, ray);
        const float whole = mm * outline.radii[ray] * sector;
        const float own = grid.clear[step][ray] > 0 ? whole : 0;
        area[ray] = sum[0] += own;
        moment[ray] = sum[1] += own * mm;
    });
    team.sums(4, [&](int row, int ray) {
        return team.scratch.list[row == 0 ? 0 : 1][ray] * waves.rows[row][ray];
    });
    const auto& sums = team.scratch.sums;
    return {sums[0], {sums[2] / sums[0], sums[3] / sums[0]}};
}

/// The left ventricle's levels, with the blood of a measured pool: it lies nearer the coil.
template <class Team>
MYOFIELD_HD Levels poolLevels(Team& team, const Slice& slice, Levels levels, const Ring& outline,
                              const PoolGrid& grid) {
    const Fan fan = fanOf(team, slice, outline.centre);
    const float blood = quantileOver(team, PoolGrid::steps, poolRank, [&](int step, int ray) {
        const float value = fan.at(ray, PoolGrid::radius(outline, step, ray));
        return presentIf(grid.clear[step][ray] > 0, value);
    });
    levels.blood = greater(blood, mixed(levels.muscle, levels.blood, dimmestPool));
    return levels;
}

/// The median difference between points a mm apart in the LV's blood.
template <class Team>
MYOFIELD_HD float rippleOfBlood(Team& team, const Slice& slice, const Ring& cavity) {
    constexpr float reach = 0.7F;
    const Fan fan = fanOf(team, slice, cavity.centre);
    const float widest = largestOverRays(team, [&](int ray) { return cavity.radii[ray]; });
    const int rows = static_cast<int>(within(reach * widest / 2, 1, listRows));
    return quantileOver(team, rows, 0.5, [&](int row, int ray) {
        const auto mm = static_cast<float>(2 * row + 2);
        const float step = fabsf(fan.at(ray, mm + 1) - fan.at(ray, mm));
        return presentIf(mm + 1 < reach * cavity.radii[ray], step);
    });
}

struct CrescentSpace {
    static constexpr int pitch = crescentSamples + longestJump;
    union {
        CrescentSamples seen;
        /// Infinite cells lie before and after each stage, so that no move needs a test.
        std::array<float, pathStages * pitch + longestJump> totals;
    };
    CrescentTable costs;
    PoolGrid pool;
    PerRay expected;
    Path path;
};

MYOFIELD_HD float jumpCost(int cells) {
    return jumpSquarePrice * static_cast<float>(cells * cells) +
           jumpPrice * static_cast<float>(cells < 0 ? -cells : cells);
}

template <class Team>
MYOFIELD_HD void findCrescentPath(Team& team, CrescentSpace& space) {
    constexpr int pitch = CrescentSpace::pitch;
    float* totals = space.totals.data() + longestJump;
    team.table(pathStages + 1, longestJump,
               [&](int stage, int i) { space.totals[stage * pitch + i] = infinite; });
    team.each(crescentSamples, [&](int i) { totals[i] = space.costs[i][rayOfStage(0)]; });
    team.inTurn(pathStages - 1, crescentSamples, [&](int stage, int i) {
        const int before = stage * pitch + i;
        float least = totals[before];
        MYOFIELD_UNROLL
        for (int jump = 1; jump <= longestJump; ++jump) {
            const float nearer = lesser(totals[before - jump], totals[before + jump]);
            least = lesser(least, nearer + jumpCost(jump));
        }
        totals[before + pitch] = least + space.costs[i][rayOfStage(stage + 1)];
    });
    walkBack<longestJump, 0>(
        team, Totals{totals, crescentSamples, 1, pitch, pitch},
        [](int dx, int) { return jumpCost(dx); }, space.path);
}

/// Rays that start near the septum must cross the free wall to reach fat, so the centre moves to
/// the pool's middle, but no further from the septum than deepestCentreMm.
template <class Team>
MYOFIELD_HD void centreNearSeptum(Team& team, const CrescentTask& task, Offset middle,
                                  Ring& outline) {
    const Offset origin = offsetMm(task.left.centre(), outline.centre, task.slice.spacing);
    const Offset place{origin.x + middle.x, origin.y + middle.y};
    const float beyond = -depthIn(task.left.outer.radii, place, rayAlong(place)) - deepestCentreMm;
    if (beyond > 0) {
        const float share = beyond / lengthOf(place);
        middle = {middle.x - share * place.x, middle.y - share * place.y};
    }
    if (!(depthIn(outline.radii, middle, rayAlong(middle)) > 1)) return;
    recentre(team, outline.radii, middle);
    team.once([&] { outline.centre = shifted(outline.centre, middle, task.slice.spacing); });
}

/// One search about the centre of `outline`, which it replaces. False if there is no pool.
template <class Team>
MYOFIELD_HD bool searchCrescentOnce(Team& team, const CrescentTask& task, float ripple,
                                    CrescentSpace& space, Ring& outline) {
    const Slice& slice = task.slice;
    const Walls& left = task.left;
    const Ring& expected = task.guide.expected;
    team.each(rays, [&](int ray) { space.expected[ray] = expected.radii[ray]; });
    recentre(team, space.expected, offsetMm(expected.centre, outline.centre, slice.spacing));
    const auto measure = [&] {
        return measurePool(team, outline, left.outer, slice.spacing, space.pool);
    };
    measure();
    const Levels levels = poolLevels(team, slice, left.levels, outline, space.pool);
    sampleCrescent(team, task, outline.centre, space.expected, levels, space.seen, space.costs);
    priceCrescent(team, space.seen,
                  greater(valleyNoise, ripplesIgnored * ripple / levels.contrast()), space.costs);
    findCrescentPath(team, space);
    PerRay& radii = outline.radii;
    team.each(rays, [&](int ray) { radii[ray] = static_cast<float>(space.path[ray].x); });
    if (measure().areaMm2 < leastPoolMm2) return false;

    // Trabeculae count as cavity, so the outline is the hull.
    convexRadii(team, radii, radii);
    keepHarmonics(team, radii, crescentOrder, radii);
    team.each(rays, [&](int ray) { radii[ray] = greater(radii[ray] + freeWallMm, 0.5F); });
    const Pool pool = measure();
    PerRay& deepest = team.scratch.list[0];
    team.largest(PoolGrid::steps, deepest,
                 [&](int step, int ray) { return space.pool.clear[step][ray]; });
    const float depth = largestOverRays(team, [&](int ray) { return deepest[ray]; });
    if (pool.areaMm2 < leastPoolMm2 || depth < thinnestPoolMm) return false;
    if (depth < dimLayerMm &&
        left.levels.scaled(poolLevels(team, slice, left.levels, outline, space.pool).blood) <
            dimLayer) {
        return false;
    }
    centreNearSeptum(team, task, pool.middle, outline);
    return true;
}

/// `outline` starts as the expected one. False if there is no pool.
template <class Team>
MYOFIELD_HD bool searchCrescent(Team& team, const CrescentTask& task, CrescentSpace& space,
                                Ring& outline) {
    const float ripple = rippleOfBlood(team, task.slice, task.left.inner);
    bool found = true;
    MYOFIELD_KEEP_LOOP
    for (int pass = 0; found && pass < 2; ++pass) {
        found = searchCrescentOnce(team, task, ripple, space, outline);
    }
    return found;
}

}  // namespace myofield::wall
