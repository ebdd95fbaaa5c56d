#include "core/heart/analysis/learned/ends.hpp"

#include <algorithm>
#include <numeric>

#include "core/base/statistics.hpp"
#include "core/heart/analysis/heart.hpp"

namespace myofield::analysis {
namespace {

/// Says how far a figure has come from `none` to `all`, from 0 to 1. A doubtful slice counts in
/// part, so that a slight change in the images cannot add or remove all of it.
struct Ramp {
    double none;
    double all;
    double operator()(double value) const {
        return std::clamp((value - none) / (all - none), 0.0, 1.0);
    }
};

/// The usual rule: a slice is ventricle if muscle surrounds at least half of its blood.
constexpr Ramp byWall{0.25, 0.75};
constexpr Ramp byLvConfidence{0.4, 0.95};
constexpr Ramp byRvConfidence{0.5, 0.9};
/// Of a basal cavity's area in systole over its area at ED. Experts almost never draw over 1.
constexpr Ramp byFilling{1.2, 1.0};
constexpr double leastKept = 0.1;
/// A run of slices that a gap parts from the ventricle is something else, unless it is this large.
constexpr double leastDetachedShare = 0.2;
/// The share of the beat in which a valve moves by a millimetre, at its fastest.
constexpr double beatSharePerMm = 0.012;

/// The ventricles narrow towards the apex, so most of their volume lies in the basal half.
bool baseComesFirst(const Proposal& proposal) {
    double lean = 0;
    for (int phase = 0; phase < proposal.phases(); ++phase) {
        std::vector<double> areas;
        for (int slice = 0; slice < proposal.slices(); ++slice) {
            const Evidence& left = proposal.of(Structure::Lv, {slice, phase});
            const Evidence& right = proposal.of(Structure::Rv, {slice, phase});
            if (left.areaMm2 > 0) areas.push_back(left.areaMm2 + right.areaMm2);
        }
        for (int i = 0; i < std::ssize(areas); ++i)
            lean += areas[i] * static_cast<double>(std::ssize(areas) - 1 - i - i);
    }
    return lean >= 0;
}

/// One ventricle in one phase, from the base to the apex.
std::vector<Evidence*> columnOf(Proposal& proposal, Structure structure, int phase) {
    std::vector<Evidence*> column(proposal.slices());
    for (int depth = 0; depth < proposal.slices(); ++depth)
        column[depth] = &proposal.of(structure, {proposal.slice(depth), phase});
    return column;
}

/// The widest slice that is surely ventricle.
int widestOf(const std::vector<Evidence*>& column) {
    // An atrium can be wider than the ventricle, but the network is less sure of it.
    const auto size = [](const Evidence* one) {
        return one->areaMm2 * std::pow(one->confidence, 30);
    };
    return static_cast<int>(std::ranges::max_element(column, {}, size) - column.begin());
}

void dropDetached(const std::vector<Evidence*>& column) {
    const auto sum = [](auto from, auto to) {
        return std::accumulate(from, to, 0.0,
                               [](double all, const Evidence* one) { return all + one->areaMm2; });
    };
    const auto empty = [](const Evidence* one) { return one->areaMm2 == 0; };
    const double whole = sum(column.begin(), column.end());
    // The wall's cap lies in the first slice without a cavity, so that one stays.
    const auto dropBeyond = [&](auto from, auto to) {
        const auto gap = std::find_if(from, to, empty);
        if (gap == to || sum(gap, to) >= leastDetachedShare * whole) return;
        std::for_each(gap + 1, to, [](Evidence* one) { one->kept = 0; });
    };
    const int widest = widestOf(column);
    dropBeyond(column.begin() + widest, column.end());
    dropBeyond(column.rend() - 1 - widest, column.rend());
}

/// Drops slices from the basal end for as long as they look like atrium or outflow tract.
void dropAboveValve(const std::vector<Evidence*>& column, Structure structure) {
    if (column.size() < 3) return;
    const int widest = widestOf(column);
    for (int depth = 0; depth < widest; ++depth) {
        Evidence& one = *column[depth];
        one.kept *= structure == Structure::Lv
                        ? std::min(byLvConfidence(one.confidence), byWall(one.walled))
                        : byRvConfidence(one.confidence);
        if (one.kept < leastKept) one.kept = 0;
        if (one.kept > 0) return;
    }
}

/// The left atrium fills while the LV empties, however much like a ventricle it may look.
void dropFilling(const std::vector<Evidence*>& column, const std::vector<Evidence*>& atEd) {
    constexpr double contractedShare = 0.85;
    const auto isEmpty = [](const Evidence* one) { return one->areaMm2 == 0; };
    const auto base = std::ranges::find_if_not(atEd, isEmpty) - atEd.begin();
    const auto apex = atEd.rend() - std::find_if_not(atEd.rbegin(), atEd.rend(), isEmpty);
    double below = 0;
    double belowAtEd = 0;
    double kept = 1;
    for (auto depth = apex - 1; depth >= base; --depth) {
        Evidence& one = *column[depth];
        const double edMm2 = atEd[depth]->areaMm2;
        if (2 * (depth - base + 1) <= apex - base && edMm2 > 0 &&
            below < contractedShare * belowAtEd) {
            kept = std::min(kept, byFilling(one.areaMm2 / edMm2));
        }
        one.kept = one.kept * kept < leastKept ? 0 : one.kept * kept;
        below += one.areaMm2;
        belowAtEd += edMm2;
    }
}

/// Smooths over the beat how much of each basal slice counts. What one phase alone says is
/// overruled, and a slice dwindles as the valve reaches it, so that volumes have no step.
void fadeThroughBeat(Proposal& proposal, Structure structure) {
    const int phases = proposal.phases();
    const double crossingShare = beatSharePerMm * proposal.window().spacing.z;
    int deepest = 0;
    for (int phase = 0; phase < phases; ++phase) {
        const int depth = baseDepth(proposal, structure, phase);
        if (depth < proposal.slices()) deepest = std::max(deepest, depth);
    }
    for (int depth = 0; depth <= std::min(deepest, proposal.slices() / 2 - 1); ++depth) {
        const auto at = [&](int phase) -> Evidence& {
            return proposal.of(structure, {proposal.slice(depth), (phase + phases) % phases});
        };
        const auto share = [&](int phase) { return at(phase).areaMm2 > 0 ? at(phase).kept : 0; };
        std::vector<double> steady(phases);
        for (int phase = 0; phase < phases; ++phase)
            steady[phase] = median(std::array{share(phase - 1), share(phase), share(phase + 1)});
        for (int phase = 0; phase < phases; ++phase) {
            double kept = 1;
            for (int other = 0; other < phases; ++other) {
                const int apart = std::abs(other - phase);
                kept = std::min(kept, steady[other] + std::min(apart, phases - apart) /
                                                          (crossingShare * phases));
            }
            at(phase).kept = kept < leastKept ? 0 : kept;
        }
    }
}

}  // namespace

int baseDepth(const Proposal& proposal, Structure structure, int phase) {
    int depth = 0;
    while (depth < proposal.slices() &&
           proposal.of(structure, {proposal.slice(depth), phase}).keptMm2() == 0) {
        ++depth;
    }
    return depth;
}

Extremes extremesOf(const Proposal& proposal) {
    std::vector<int> phases;
    std::vector<double> curve;
    for (int phase = 0; phase < proposal.phases(); ++phase) {
        double sum = 0;
        for (int slice = 0; slice < proposal.slices(); ++slice)
            sum += proposal.of(Structure::Lv, {slice, phase}).keptMm2();
        if (sum == 0) continue;
        phases.push_back(phase);
        curve.push_back(sum);
    }
    if (phases.empty()) return {};
    const Extremes among = extremesOf(curve);
    return {phases[among.fullest], phases[among.emptiest]};
}

network::View standardView(const Proposal& proposal) {
    // The RV's outflow tract takes it to one side as it nears the base.
    double lean = 0;
    for (int phase = 0; phase < proposal.phases(); ++phase) {
        for (int depth = 1; depth < proposal.slices(); ++depth) {
            const Evidence& above = proposal.of(Structure::Rv, {proposal.slice(depth - 1), phase});
            const Evidence& below = proposal.of(Structure::Rv, {proposal.slice(depth), phase});
            lean += std::min(above.keptMm2(), below.keptMm2()) * (above.centre.y - below.centre.y);
        }
    }
    return {.mirrored = lean > 0, .reversed = !proposal.baseFirst};
}

void decideEnds(Proposal& proposal) {
    proposal.baseFirst = baseComesFirst(proposal);
    bool wholeBeat = proposal.phases() >= leastCinePhases;
    for (int phase = 0; phase < proposal.phases(); ++phase) {
        wholeBeat = wholeBeat && proposal.viewsOf(phase) > 0;
        for (const StructureInfo& info : structureTable) {
            const std::vector<Evidence*> column = columnOf(proposal, info.structure, phase);
            for (Evidence* one : column) one->kept = 1;
            dropDetached(column);
            dropAboveValve(column, info.structure);
        }
    }
    const int ed = extremesOf(proposal).fullest;
    for (int phase = 0; phase < proposal.phases(); ++phase) {
        dropFilling(columnOf(proposal, Structure::Lv, phase),
                    columnOf(proposal, Structure::Lv, ed));
    }
    // The valves move towards the apex in systole, so what is atrium at ED stays so.
    for (const StructureInfo& info : structureTable) {
        const int base = baseDepth(proposal, info.structure, ed);
        for (int phase = 0; phase < proposal.phases() && base < proposal.slices() / 2; ++phase) {
            for (int depth = 0; depth < base; ++depth)
                proposal.of(info.structure, {proposal.slice(depth), phase}).kept = 0;
        }
        if (wholeBeat) fadeThroughBeat(proposal, info.structure);
    }
}

}  // namespace myofield::analysis
