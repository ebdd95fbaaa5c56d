#pragma once

#include "core/methods/wall/steps/border_costs.hpp"
#include "core/methods/wall/steps/level_steps.hpp"
#include "core/methods/wall/tasks.hpp"

// The search of wall_search.hpp, for a team.
namespace myofield::wall {

inline constexpr float impossible = 1e4F;
inline constexpr float beliefWeight = 3.0F;
inline constexpr float bendPrice = 2.0F;
inline constexpr float pullLimitMm = 8.0F;
// Under a firm pull, a wall is at most this much thicker than it was, or is expected, anywhere.
inline constexpr float guidedRoomMm = 9.0F;
inline constexpr float firmPull = 0.04F;
inline constexpr float archShare = 1.5F;
inline constexpr float archLimitMm = 3.0F;
inline constexpr int innerOrder = 5;
inline constexpr int outerOrder = 4;

struct WallSpace {
    WallGrid grid;
    RayValues seen;  ///< with a belief, its values end as the belief summed along each ray
    PerRay expectedInner;
    PerRay expectedOuter;
    Path path;
};

/// Lays the grid about the centre of `last`. Rays are stretched to its ellipse, so that an oval
/// heart pays nothing for bending.
template <class Team>
MYOFIELD_HD void layGrid(Team& team, const WallTask& task, const Walls& last, int columns,
                         WallSpace& space) {
    const Guide& guide = task.guide;
    WallGrid& grid = space.grid;
    team.each(rays, [&](int ray) {
        space.expectedInner[ray] = guide.expected.inner.radii[ray];
        space.expectedOuter[ray] = guide.expected.outer.radii[ray];
    });
    if (guide.innerPull != 0 || guide.outerPull != 0 || guide.thicknessPull != 0) {
        const Offset apart = offsetMm(guide.expected.centre(), last.centre(), task.slice.spacing);
        const Offset shift{(1 - guide.drift) * apart.x, (1 - guide.drift) * apart.y};
        recentre(team, space.expectedInner, shift);
        recentre(team, space.expectedOuter, shift);
    }
    keepHarmonics(team, last.outer.radii, 2, grid.steps);
    const float size = sumOverRays(team, [&](int ray) { return grid.steps[ray]; }) / rays;
    const float even = medianOverRays(
        team, [&](int ray) { return last.outer.radii[ray] - last.inner.radii[ray]; });
    team.each(rays, [&](int ray) {
        grid.steps[ray] = stepMm * within(grid.steps[ray] / size, 0.75F, 1.3F);
        grid.expectedThickness[ray] = space.expectedOuter[ray] - space.expectedInner[ray];
    });
    const bool firm = guide.innerPull >= firmPull && guide.belief.data == nullptr;
    const float roomMm = firm ? guidedRoomMm : infinite;
    const float thickest = largestOverRays(team, [&](int ray) {
        const float known =
            greater(last.outer.radii[ray] - last.inner.radii[ray], grid.expectedThickness[ray]);
        return (known + roomMm) / grid.steps[ray];
    });
    team.once([&] {
        grid.rows = static_cast<int>(within(thickest - thinnest + 1, thinnest, thicknesses));
        grid.thicknessPull = guide.thicknessPull;
        grid.evenThickness = even;
        grid.bend = bendPrice / size;
        grid.first = std::clamp(static_cast<int>(within(size / stepMm, 0, samples)) - columns / 2,
                                0, samples - columns);
        grid.columns = columns;
    });
}

/// The guide's cost for a border at sample `i`, before its pull.
MYOFIELD_HD float strayMm(const WallGrid& grid, const PerRay& expected, int ray, int i) {
    return lesser(fabsf(static_cast<float>(i) * grid.steps[ray] - expected[ray]), pullLimitMm);
}

template <class Team>
MYOFIELD_HD void addGuide(Team& team, const WallTask& task, ImagePoint centre, int count,
                          WallSpace& space) {
    WallGrid& grid = space.grid;
    const float innerPull = task.guide.innerPull;
    const float outerPull = task.guide.outerPull;
    team.table(rays, count, [&](int ray, int i) {
        grid.inner[ray][i] += innerPull * strayMm(grid, space.expectedInner, ray, i);
        grid.outer[ray][i] += outerPull * strayMm(grid, space.expectedOuter, ray, i);
    });
    if (task.guide.belief.data != nullptr) {
        const Fan belief(team.waves(), task.guide.belief, task.slice.spacing, centre);
        auto& believed = space.seen.values;
        team.table(rays, count, [&](int ray, int i) {
            const float step = grid.steps[ray];
            believed[ray][i] = beliefWeight * step * belief.at(ray, static_cast<float>(i) * step);
        });
        team.each(rays, [&](int ray) {
            float sum = 0;
            for (int i = 0; i < count; ++i) {
                sum += believed[ray][i];
                believed[ray][i] = sum;
                grid.inner[ray][i] -= sum;
            }
        });
    }
    team.each(rays, [&](int ray) { grid.inner[ray][0] = grid.inner[ray][1] = impossible; });
}

/// Takes the borders and their costs from the path.
template <class Team>
MYOFIELD_HD void readPath(Team& team, const WallTask& task, const WallSpace& space, Found& found) {
    const WallGrid& grid = space.grid;
    const Guide& guide = task.guide;
    auto& costs = team.scratch.list;
    team.each(rays, [&](int ray) {
        const PixelIndex cell = space.path[ray];
        const int outer = grid.first + cell.x;
        const int inner = grid.innerSample(cell.x, cell.y);
        found.walls.inner.radii[ray] = static_cast<float>(inner) * grid.steps[ray];
        found.walls.outer.radii[ray] = static_cast<float>(outer) * grid.steps[ray];
        const float borders = grid.inner[ray][inner] + grid.outer[ray][outer];
        costs[0][ray] = borders +
                        (guide.belief.data != nullptr ? space.seen.values[ray][inner] : 0) -
                        guide.innerPull * strayMm(grid, space.expectedInner, ray, inner) -
                        guide.outerPull * strayMm(grid, space.expectedOuter, ray, outer);
        costs[1][ray] = borders + grid.rowCost(ray, cell.y);
    });
    team.sums(2, [&](int row, int ray) { return costs[row][ray]; });
    team.once([&] {
        const auto seenRays = static_cast<float>(rays - task.slice.blindCount);
        found.cost = team.scratch.sums[0] / seenRays;
        found.guidedCost = team.scratch.sums[1] / seenRays;
    });
}

/// Bridges papillary muscles and trabeculae with arcs, as readers do, smooths both borders, and
/// moves the centre to that of the cavity.
template <class Team>
MYOFIELD_HD void roundOut(Team& team, Spacing spacing, Walls& walls) {
    PerRay& inner = walls.inner.radii;
    PerRay& outer = walls.outer.radii;
    PerRay& hull = team.scratch.list[listRows - 1];
    convexRadii(team, inner, hull);
    team.each(rays, [&](int ray) {
        inner[ray] = hull[ray] + archShare * lesser(hull[ray] - inner[ray], archLimitMm);
    });
    keepHarmonics(team, inner, innerOrder, inner);
    keepHarmonics(team, outer, outerOrder, outer);
    team.each(rays, [&](int ray) {
        inner[ray] = greater(inner[ray], stepMm);
        outer[ray] = greater(outer[ray], inner[ray] + thinnest * stepMm);
    });
    const Offset shift = centroidOf(team, inner);
    recentre(team, inner, shift);
    recentre(team, outer, shift);
    team.once(
        [&] { walls.outer.centre = walls.inner.centre = shifted(walls.centre(), shift, spacing); });
}

/// One search about the centre of `found`, with its levels, which it then replaces.
template <class Team>
MYOFIELD_HD void searchOnce(Team& team, const WallTask& task, int columns, WallSpace& space,
                            Found& found) {
    Walls& walls = found.walls;
    WallGrid& grid = space.grid;
    Levels levels = walls.levels;
    levels.blood = greater(levels.blood, levels.muscle + task.guide.leastContrast);
    layGrid(team, task, walls, columns, space);
    const int count = (grid.first + grid.columns + 7) / 8 * 8;
    priceBorders(team, task.slice, walls, levels, count, space.seen, grid);
    addGuide(team, task, walls.centre(), count, space);
    const float bend = grid.bend;
    walkBack<2, 2>(
        team, sweep(team, grid),
        [&](int dx, int dy) {
            return bend * static_cast<float>(dx * dx) + taperPrice * static_cast<float>(dy * dy);
        },
        space.path);
    readPath(team, task, space, found);
    roundOut(team, task.slice.spacing, walls);
    measureTissues(team, task.slice, walls);
}

/// `found` starts with the task's first walls.
template <class Team>
MYOFIELD_HD void searchWalls(Team& team, const WallTask& task, WallSpace& space, Found& found) {
    if (task.afresh()) {
        const Levels levels = guessLevels(team, task.slice, found.walls.centre(), task.reachMm);
        team.once([&] { found.walls.levels = levels; });
    }
    MYOFIELD_KEEP_LOOP
    for (int pass = task.afresh() ? 0 : 1; pass < 3; ++pass) {
        searchOnce(team, task, pass == 0 ? samples : nearSamples, space, found);
    }
    if (task.guide.belief.data == nullptr) moveToCleanEdge(team, task.slice, found.walls);
}

}  // namespace myofield::wall
