#pragma once

#include "core/methods/wall/steps/team.hpp"

// The work behind Ring's members, for a team.
namespace myofield::wall {

/// `kept` may be `values`.
template <class Team>
MYOFIELD_HD void keepHarmonics(Team& team, const PerRay& values, int order, PerRay& kept) {
    const Waves& waves = team.waves();
    team.sums(2 * order + 2, [&](int row, int ray) { return values[ray] * waves.rows[row][ray]; });
    team.template scan<1>(2 * order + 2, [&](int row, int ray, std::array<float, 1>& sum) {
        const float scale = (row < 2 ? 1.0F : 2.0F) / rays;
        sum[0] += scale * team.scratch.sums[row] * waves.rows[row][ray];
        kept[ray] = sum[0];
    });
}

/// The radius at which a ray crosses a side; 0 if it does not.
MYOFIELD_HD float crossingOf(Offset from, Offset to, float cosine, float sine) {
    const float before = from.x * sine - from.y * cosine;
    const float after = to.x * sine - to.y * cosine;
    const float radius = mixed(from.x * cosine + from.y * sine, to.x * cosine + to.y * sine,
                               before / (before - after));
    return (before > 0) != (after > 0) ? greater(radius, 0) : 0;
}

/// The radii of the same outline about a point that lies at `shift` from its centre, in place.
template <class Team>
MYOFIELD_HD void recentre(Team& team, PerRay& radii, Offset shift) {
    if (shift.x == 0 && shift.y == 0) return;
    const Waves& waves = team.waves();
    PerRay& x = team.scratch.list[0];
    PerRay& y = team.scratch.list[1];
    team.each(rays, [&](int ray) {
        x[ray] = radii[ray] * waves.cosine(ray) - shift.x;
        y[ray] = radii[ray] * waves.sine(ray) - shift.y;
    });
    team.largest(rays, radii, [&](int side, int ray) {
        const int next = (side + 1) & (rays - 1);
        return crossingOf({x[side], y[side]}, {x[next], y[next]}, waves.cosine(ray),
                          waves.sine(ray));
    });
}

/// From a ring's centre to its centroid.
template <class Team>
MYOFIELD_HD Offset centroidOf(Team& team, const PerRay& radii) {
    const Waves& waves = team.waves();
    team.sums(4, [&](int row, int ray) {
        const float radius = radii[ray];
        return radius * radius * (row == 0 ? 1.5F : radius) * waves.rows[row][ray];
    });
    const auto& sums = team.scratch.sums;
    return sums[0] > 0 ? Offset{sums[2] / sums[0], sums[3] / sums[0]} : Offset{0, 0};
}

/// The radii of the convex hull; `hull` may be `radii`. In u = 1 / r a straight line is
/// u(a) = u(0) cos a + slope sin a. Each corner takes the outermost line to a corner ahead of it,
/// and each ray the outermost of the lines that span it.
template <class Team>
MYOFIELD_HD void convexRadii(Team& team, const PerRay& radii, PerRay& hull) {
    constexpr int ahead = rays / 2 - 1;
    constexpr float shortestMm = 0.01F;
    const Waves& waves = team.waves();
    PerRay& u = team.scratch.list[0];
    PerRay& fall = team.scratch.list[1];  // minus the slope
    PerRay& span = team.scratch.list[2];
    PerRay& outermost = team.scratch.list[3];  // minus u
    team.each(rays, [&](int ray) { u[ray] = 1 / greater(radii[ray], shortestMm); });
    const auto fallTo = [&](int turn, int ray) {
        return (u[ray] * waves.cosine(turn) - u[(ray + turn) & (rays - 1)]) / waves.sine(turn);
    };
    team.largest(ahead, fall, [&](int i, int ray) { return fallTo(i + 1, ray); });
    team.largest(ahead, span, [&](int i, int ray) {
        return fallTo(i + 1, ray) == fall[ray] ? static_cast<float>(i + 1) : 0;
    });
    team.largest(ahead, outermost, [&](int turn, int ray) {
        const int corner = (ray - turn) & (rays - 1);
        const float line = fall[corner] * waves.sine(turn) - u[corner] * waves.cosine(turn);
        return static_cast<float>(turn) < span[corner] ? line : -infinite;
    });
    team.each(rays, [&](int ray) { hull[ray] = -1 / outermost[ray]; });
}

}  // namespace myofield::wall
