#pragma once

#include "core/methods/wall/steps/fan.hpp"

#ifdef __CUDACC__
#define MYOFIELD_UNROLL _Pragma("unroll")
#define MYOFIELD_KEEP_LOOP _Pragma("unroll 1")
#else
#define MYOFIELD_UNROLL _Pragma("GCC unroll 32")
#define MYOFIELD_KEEP_LOOP _Pragma("GCC unroll 1")
#endif

// A search is written once, for a team: one CPU thread with its vector lanes (HostTeam, which
// describes the members), or one GPU block. Every member of a team runs the same code and holds the
// same local variables. Whatever they share is written only inside the team's calls.
namespace myofield::wall {

/// The most rows of values, one for each ray, that a quantile takes.
inline constexpr int listRows = 24;
/// Marks a place in the list that holds no value.
inline constexpr float absent = infinite;

/// Written without a choice between the two, which would keep the value's loads from vectorising.
MYOFIELD_HD float presentIf(bool present, float value) {
    return greater(value, present ? -infinite : absent);
}

/// What a step may use as it likes, until it calls another.
struct Scratch {
    std::array<PerRay, listRows> list;
    std::array<float, 2 * highestHarmonic + 2> sums;
};

/// The place of a quantile among `count` values, by nearest rank.
MYOFIELD_HD int rankOf(double share, int count) {
    return static_cast<int>(floor(share * (count - 1) + 0.5));
}

template <class Team>
MYOFIELD_HD Fan fanOf(const Team& team, const Slice& slice, ImagePoint centre) {
    return {team.waves(), slice.pixels, slice.spacing, centre};
}

template <class Team, class Rule>
MYOFIELD_HD float sumOverRays(Team& team, Rule rule) {
    team.sums(1, [&](int, int ray) { return rule(ray); });
    return team.scratch.sums[0];
}

template <class Team, class Rule>
MYOFIELD_HD float largestOverRays(Team& team, Rule rule) {
    return rule(team.cheapest(rays, [&](int ray) { return -rule(ray); }));
}

/// The quantile of `rule(row, ray)` over those that are not absent; 0 if all are.
template <class Team, class Rule>
MYOFIELD_HD float quantileOver(Team& team, int rows, double share, Rule rule) {
    team.table(rows, rays, [&](int row, int ray) { team.scratch.list[row][ray] = rule(row, ray); });
    return team.quantile(rows, share);
}

template <class Team, class Rule>
MYOFIELD_HD float medianOverRays(Team& team, Rule rule) {
    return quantileOver(team, 1, 0.5, [&](int, int ray) { return rule(ray); });
}

}  // namespace myofield::wall
