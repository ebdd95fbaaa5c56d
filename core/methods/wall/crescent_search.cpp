#include "core/methods/wall/crescent_search.hpp"

#include "core/methods/wall/steps/crescent_steps.hpp"
#include "core/methods/wall/steps/host_team.hpp"
#include "core/methods/wall/steps/level_steps.hpp"

namespace myofield::wall {
namespace {

constexpr float cleanFreeWallMm = 0.15F;

/// The median mm by which the free wall's edge strays from a straight course; empty without one.
std::optional<float> kinkOfFreeWall(HostTeam& team, const Slice& slice, const Walls& left,
                                    const Ring& outline) {
    PerRay halfway;
    halfwayUpEdge(team, slice, outline, left.levels.muscle, halfway);
    std::array<bool, rays> free{};
    for (int ray = 0; ray < rays; ++ray) {
        const ImagePoint point = alongRay(outline.centre, ray, outline.radii[ray], slice.spacing);
        free[ray] = left.outer.depthOf(point, slice.spacing) < -septumMm;
        if (!free[ray]) halfway[ray] = outline.radii[ray];
    }
    PerRay kinks = perRay([&](int ray) {
        const int before = (ray + rays - 1) % rays;
        const int after = (ray + 1) % rays;
        return free[before] && free[after]
                   ? std::abs(halfway[ray] - (halfway[before] + halfway[after]) / 2)
                   : absent;
    });
    if (std::count(kinks.begin(), kinks.end(), absent) == rays) return std::nullopt;
    return medianOverRays(team, [&](int ray) { return kinks[ray]; });
}

}  // namespace

FreeWall examineFreeWall(const Slice& slice, const Walls& left, const Ring& outline) {
    FreeWall freeWall;
    withHostTeam([&](HostTeam& team) {
        if (const auto kink = kinkOfFreeWall(team, slice, left, outline)) {
            PerRay smooth;
            freeWall.clean = within(lesser(2 - *kink / cleanFreeWallMm,
                                           2 * followBloodEdge(team, slice, left, smooth) - 1),
                                    0, 1);
        }
        PoolGrid grid;
        measurePool(team, outline, left.outer, slice.spacing, grid);
        freeWall.levels = poolLevels(team, slice, left.levels, outline, grid);
    });
    return freeWall;
}

float crescentAreaMm2(const Ring& outline, const Ring& left, Spacing spacing) {
    float area = 0;
    withHostTeam([&](HostTeam& team) {
        PoolGrid grid;
        area = measurePool(team, outline, left, spacing, grid).areaMm2;
    });
    return area;
}

std::optional<Ring> followCrescent(const Slice& slice, const Walls& left,
                                   const CrescentGuide& guide) {
    std::optional<Ring> outline = guide.expected;
    withHostTeam([&](HostTeam& team) {
        CrescentSpace space;
        if (!searchCrescent(team, {slice, left, guide}, space, *outline)) outline.reset();
    });
    return outline;
}

}  // namespace myofield::wall
