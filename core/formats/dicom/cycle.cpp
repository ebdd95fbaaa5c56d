#include "core/formats/dicom/cycle.hpp"

#include <set>

#include "core/formats/dicom/grouping.hpp"

namespace myofield::dicom {
namespace {

/// The best mark that every frame has, and that tells some of them apart.
std::optional<PhaseMark> usableMark(const FrameList& frames) {
    for (const PhaseMark kind : {TriggerTimeMs, VendorPhase, TemporalPosition}) {
        std::set<std::optional<double>> values;
        for (const Frame* frame : frames) values.insert(frame->phaseMarks[kind]);
        if (!values.contains(std::nullopt) && (values.size() > 1 || frames.size() == 1))
            return kind;
    }
    return std::nullopt;
}

double markOf(const Frame& frame, PhaseMark kind) {
    return frame.phaseMarks[kind].value_or(0);
}

/// Whether each part runs through the same stretch of the heartbeat, as repeats do.
bool coverOneAnother(const std::vector<FrameList>& parts, PhaseMark kind) {
    double latestStart = -HUGE_VAL;
    double earliestEnd = HUGE_VAL;
    for (const FrameList& part : parts) {
        const auto [first, last] = std::minmax_element(
            part.begin(), part.end(),
            [&](const Frame* a, const Frame* b) { return markOf(*a, kind) < markOf(*b, kind); });
        latestStart = std::max(latestStart, markOf(**first, kind));
        earliestEnd = std::min(earliestEnd, markOf(**last, kind));
    }
    return parts.size() > 1 && latestStart < earliestEnd;
}

/// Cuts wherever the mark falls back.
std::vector<FrameList> sweepsOf(const FrameList& frames, PhaseMark kind) {
    std::vector<FrameList> sweeps;
    for (const Frame* frame : frames) {
        if (sweeps.empty() || markOf(*frame, kind) <= markOf(*sweeps.back().back(), kind)) {
            sweeps.emplace_back();
        }
        sweeps.back().push_back(frame);
    }
    return sweeps;
}

/// The acquisitions of a plane within one series, whose frames are in the order of acquisition.
/// No one attribute separates them: some scanners count or time each phase as an acquisition.
std::vector<FrameList> attemptsIn(const FrameList& frames, PhaseMark kind) {
    const std::size_t declared = frames.front()->declaredPhases;
    if (frames.size() <= declared) return {frames};
    for (const auto key : {&Frame::acquisitionNumber, &Frame::acquiredAt}) {
        auto parts = splitBy(frames, [&](const Frame& frame) { return frame.*key; });
        if (coverOneAnother(parts, kind)) return parts;
    }
    std::vector<FrameList> sweeps = sweepsOf(frames, kind);
    const std::size_t whole = sweeps.front().size();
    const bool regular = std::all_of(sweeps.begin(), sweeps.end(),
                                     [&](const FrameList& sweep) { return sweep.size() == whole; });
    if ((whole == declared || (regular && whole > 2)) && coverOneAnother(sweeps, kind))
        return sweeps;
    if (declared < 2 || frames.size() % declared != 0) return {frames};

    // Nothing orders the attempts, but there are too many frames: deal them out by rank.
    FrameList ranked;
    for (const FrameList& same :
         splitBy(frames, [&](const Frame& frame) { return markOf(frame, kind); })) {
        ranked.insert(ranked.end(), same.begin(), same.end());
    }
    const std::size_t count = frames.size() / declared;
    std::vector<FrameList> dealt(count);
    for (auto peers = ranked.begin(); peers != ranked.end(); peers += count) {
        sortByAcquisition({peers, count});
        for (std::size_t i = 0; i < count; ++i) dealt[i].push_back(peers[i]);
    }
    return dealt;
}

/// Of frames with the same mark, the later is kept.
Cycle rankedCycle(const FrameList& frames, std::optional<PhaseMark> kind) {
    Cycle cycle{.kind = kind};
    const auto rank = [&](const Frame& frame) {
        return kind ? std::pair(markOf(frame, *kind), 0)
                    : std::pair(frame.file->instanceNumber, frame.index);
    };
    for (const FrameList& same : splitBy(frames, rank)) {
        for (auto frame = kind ? same.end() - 1 : same.begin(); frame != same.end(); ++frame) {
            cycle.marks.push_back(kind ? markOf(**frame, *kind) : cycle.size());
            cycle.frames.push_back(*frame);
        }
    }
    return cycle;
}

}  // namespace

void sortByAcquisition(std::span<const Frame*> frames) {
    std::stable_sort(frames.begin(), frames.end(), [](const Frame* a, const Frame* b) {
        return a->acquisitionOrder() < b->acquisitionOrder();
    });
}

ChosenCycle chooseCycle(const FrameList& plane) {
    std::vector<Cycle> cycles;
    for (FrameList& series : splitBySeries(plane)) {
        sortByAcquisition(series);
        const std::optional<PhaseMark> kind = usableMark(series);
        for (const FrameList& attempt :
             kind ? attemptsIn(series, *kind) : std::vector<FrameList>{series}) {
            cycles.push_back(rankedCycle(attempt, kind));
        }
    }
    std::stable_sort(cycles.begin(), cycles.end(), [](const Cycle& a, const Cycle& b) {
        return a.frames.front()->acquisitionOrder() > b.frames.front()->acquisitionOrder();
    });
    int longest = 0;
    for (const Cycle& cycle : cycles) longest = std::max(longest, cycle.size());
    const auto chosen = std::find_if(cycles.begin(), cycles.end(), [&](const Cycle& cycle) {
        return 2 * cycle.size() >= longest;
    });
    return {*chosen, chosen->frames.size() < plane.size(), chosen == cycles.begin()};
}

}  // namespace myofield::dicom
