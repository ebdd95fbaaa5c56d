#include "core/heart/analysis/learned/ends.hpp"

#include <algorithm>
#include <numeric>

#include "core/base/smoothing.hpp"
#include "core/heart/analysis/heart.hpp"

namespace myofield::analysis {
namespace {

/// The usual rule: a slice is ventricle if muscle surrounds at least half of its blood.
constexpr double leastWalled = 0.5;
constexpr double leastLvConfidence = 0.8;
constexpr double leastRvConfidence = 0.7;
/// A run of slices that a gap parts from the ventricle is something else, unless it is this large.
constexpr double leastDetachedShare = 0.2;
/// The standard deviation of the time in which a valve crosses a slice, as a share of the beat.
constexpr double crossingShare = 0.05;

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

int widestOf(const std::vector<Evidence*>& column) {
    const auto size = [](const Evidence* one) {
        return one->areaMm2 * std::pow(one->confidence, 4);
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
    for (int depth = 0; depth <= widest; ++depth) {
        Evidence& one = *column[depth];
        const bool ventricle = structure == Structure::Lv ? one.confidence >= leastLvConfidence &&
                                                                one.walled >= leastWalled
                                                          : one.confidence >= leastRvConfidence;
        if (one.kept > 0 && (ventricle || depth == widest)) return;
        one.kept = 0;
    }
}

/// Smooths over the beat whether each basal slice counts. A slice that counts in a phase or two by
/// chance goes, and the others dwindle as the valve reaches them, so that volumes have no step.
void fadeThroughBeat(Proposal& proposal, Structure structure) {
    const int phases = proposal.phases();
    const std::vector<float> taps = gaussianTaps(crossingShare * phases);
    const int radius = static_cast<int>(taps.size()) / 2;
    int deepest = 0;
    for (int phase = 0; phase < phases; ++phase) {
        const int depth = baseDepth(proposal, structure, phase);
        if (depth < proposal.slices()) deepest = std::max(deepest, depth);
    }
    for (int depth = 0; depth < std::min(deepest, proposal.slices() / 2); ++depth) {
        const auto at = [&](int phase) -> Evidence& {
            return proposal.of(structure, {proposal.slice(depth), (phase + phases) % phases});
        };
        std::vector<double> presence(phases);
        for (int phase = 0; phase < phases; ++phase) {
            for (int step = -radius; step <= radius; ++step) {
                if (at(phase + step).keptMm2() > 0) presence[phase] += taps[step + radius];
            }
        }
        for (int phase = 0; phase < phases; ++phase) {
            const double share = std::min(2.05 * presence[phase] - 1, 1.0);
            at(phase).kept *= share > 0.2 ? share : 0;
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
    // The valves move towards the apex in systole, so what is atrium at ED stays so.
    const int ed = extremesOf(proposal).fullest;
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
