#include "core/formats/dicom/cycle.hpp"

#include <numeric>
#include <set>
#include <span>

#include "core/base/statistics.hpp"
#include "core/formats/dicom/planes.hpp"

namespace myofield::dicom {
namespace {

void sortByAcquisition(std::span<const Frame*> frames) {
    std::stable_sort(frames.begin(), frames.end(), [](const Frame* a, const Frame* b) {
        return a->acquisitionOrder() < b->acquisitionOrder();
    });
}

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
        if (sweeps.empty() || markOf(*frame, kind) < markOf(*sweeps.back().back(), kind)) {
            sweeps.emplace_back();
        }
        sweeps.back().push_back(frame);
    }
    return sweeps;
}

std::vector<double> marksOf(const FrameList& frames, PhaseMark kind) {
    std::vector<double> marks;
    marks.reserve(frames.size());
    for (const Frame* frame : frames) marks.push_back(markOf(*frame, kind));
    return marks;
}

void appendSteps(const std::vector<double>& marks, std::vector<double>& steps) {
    for (std::size_t i = 1; i < marks.size(); ++i) steps.push_back(marks[i] - marks[i - 1]);
}

bool areEven(const std::vector<double>& steps) {
    const double usual = median(steps);
    return std::ranges::all_of(steps,
                               [&](double step) { return std::abs(step - usual) < usual / 3; });
}

/// Whether the marks are evenly spaced, in whatever order the frames are numbered.
bool formOneSequence(const FrameList& frames, PhaseMark kind) {
    std::vector<double> marks = marksOf(frames, kind);
    std::ranges::sort(marks);
    std::vector<double> steps;
    appendSteps(marks, steps);
    return areEven(steps);
}

/// Whether the sweeps are the heartbeats of a real-time cine, whose trigger time starts again at
/// each R wave. They differ in length, and the first and last may be cut.
bool areHeartbeats(const FrameList& frames, const std::vector<FrameList>& sweeps) {
    constexpr std::size_t fewestInBeat = 4;
    const auto [earliest, latest] = std::ranges::minmax(marksOf(frames, TriggerTimeMs));
    std::vector<double> steps;
    for (const FrameList& sweep : sweeps) appendSteps(marksOf(sweep, TriggerTimeMs), steps);
    if (sweeps.size() < 2 || !areEven(steps)) return false;
    const double latestStart = earliest + 1.5 * median(steps);
    bool anyWhole = false;
    for (const FrameList& sweep : sweeps) {
        const bool starts = markOf(*sweep.front(), TriggerTimeMs) < latestStart;
        const double reach = markOf(*sweep.back(), TriggerTimeMs) / latest;
        if (!starts && &sweep != &sweeps.front()) return false;
        if (reach < 0.5 && &sweep != &sweeps.back()) return false;
        anyWhole |= starts && reach > 0.7 && sweep.size() >= fewestInBeat;
    }
    return anyWhole;
}

/// Whether each frame is from another heartbeat but the same moment in it, as in perfusion.
bool isDynamic(const FrameList& frames) {
    constexpr int fewestFrames = 8;
    constexpr double leastSeconds = 5;  // a real-time cine of one beat takes a second or two
    constexpr double mostJitterMs = 100;
    if (std::ssize(frames) < fewestFrames || frames.front()->declaredPhases > 1 ||
        Words(frames.front()->file->description).mention({"cine"})) {
        return false;
    }
    const auto [first, last] = std::ranges::minmax(marksOf(frames, TriggerTimeMs));
    const auto moments = splitBy(frames, [](const Frame& frame) { return frame.acquiredAt; });
    return last - first < mostJitterMs && 2 * moments.size() > frames.size() &&
           frames.back()->acquiredAt - frames.front()->acquiredAt > leastSeconds;
}

/// The acquisitions of a plane within one series, whose frames are in the order of acquisition.
/// No one attribute separates them: some scanners count or time each phase as an acquisition.
std::vector<FrameList> attemptsIn(const FrameList& frames, PhaseMark kind) {
    const std::size_t declared = frames.front()->declaredPhases;
    std::vector<FrameList> sweeps = sweepsOf(frames, kind);
    const auto marks = splitBy(frames, [&](const Frame& frame) { return markOf(frame, kind); });
    if (marks.size() == frames.size() && (sweeps.size() == 1 || formOneSequence(frames, kind))) {
        return {frames};
    }
    if (kind == TriggerTimeMs && areHeartbeats(frames, sweeps)) return sweeps;
    if (frames.size() <= declared) return {frames};
    for (const auto key : {&Frame::acquisitionNumber, &Frame::acquiredAt}) {
        auto parts = splitBy(frames, [&](const Frame& frame) { return frame.*key; });
        if (coverOneAnother(parts, kind)) return parts;
    }
    const std::size_t whole = sweeps.front().size();
    const bool regular = std::all_of(sweeps.begin(), sweeps.end(),
                                     [&](const FrameList& sweep) { return sweep.size() == whole; });
    if ((whole == declared || (regular && whole > 2)) && coverOneAnother(sweeps, kind))
        return sweeps;

    // Nothing orders the attempts. If every mark comes several times, deal its frames out.
    const std::size_t count = frames.size() / (declared > 1 ? declared : marks.size());
    const bool evenly =
        declared > 1 ? frames.size() % declared == 0 : frames.size() % marks.size() == 0;
    if (!evenly) {
        if (declared < 2 || marks.size() < declared) return {frames};
        // A few frames were sent twice. The later one of each mark belongs to the cycle.
        std::vector<FrameList> parts(1);
        for (const FrameList& same : marks) {
            parts.front().push_back(same.back());
            for (std::size_t i = 0; i + 1 < same.size(); ++i) parts.push_back({same[i]});
        }
        return parts;
    }
    FrameList ranked;
    for (const FrameList& same : marks) ranked.insert(ranked.end(), same.begin(), same.end());
    std::vector<FrameList> dealt(count);
    for (auto peers = ranked.begin(); peers != ranked.end(); peers += std::ssize(dealt)) {
        sortByAcquisition({peers, count});
        for (std::size_t i = 0; i < count; ++i) dealt[i].push_back(peers[static_cast<int>(i)]);
    }
    return dealt;
}

/// Rounding may give neighbouring phases one mark. They are spread into the wider gap beside them.
void spreadTies(std::vector<double>& marks) {
    const double span = marks.back() - marks.front();
    const double usual = span > 0 ? span / static_cast<double>(marks.size() - 1) : 1;
    for (std::size_t first = 0, end = 0; first < marks.size(); first = end) {
        const double mark = marks[first];
        while (end < marks.size() && marks[end] == mark) ++end;
        const auto tied = static_cast<double>(end - first);
        const double before = first > 0 ? mark - marks[first - 1] : 0;
        const double after = end < marks.size() ? marks[end] - mark : 1.5 * usual;
        const double step = std::max(before, after) / tied;
        const double start = before > after ? mark - (tied - 1) * step : mark;
        for (std::size_t i = first; i < end; ++i) {
            marks[i] = start + static_cast<double>(i - first) * step;
        }
    }
}

/// Where the marks of two frames tie, the lesser marks and then the instance numbers decide.
Cycle rankedCycle(FrameList frames, PhaseMark kind) {
    std::ranges::stable_sort(frames, {}, [&](const Frame* frame) {
        return std::tuple(markOf(*frame, kind), markOf(*frame, VendorPhase),
                          markOf(*frame, TemporalPosition), frame->file->instanceNumber,
                          frame->index);
    });
    Cycle cycle{frames, marksOf(frames, kind), kind};
    spreadTies(cycle.marks);
    return cycle;
}

Cycle cycleInOrder(const FrameList& frames) {
    Cycle cycle{frames, std::vector<double>(frames.size())};
    std::iota(cycle.marks.begin(), cycle.marks.end(), 0);
    return cycle;
}

/// With no timing, whole multiples of the usual count can only be repeats.
std::vector<Cycle> untimedCycles(FrameList frames, int usualCount) {
    std::ranges::stable_sort(frames, {}, [](const Frame* frame) {
        return std::pair(frame->file->instanceNumber, frame->index);
    });
    if (std::ssize(frames) % usualCount != 0) return {cycleInOrder(frames)};
    std::vector<Cycle> cycles;
    for (auto first = frames.begin(); first != frames.end(); first += usualCount) {
        cycles.push_back(cycleInOrder({first, first + usualCount}));
    }
    return cycles;
}

}  // namespace

double Cycle::usualStep() const {
    std::vector<double> steps;
    appendSteps(marks, steps);
    return quantile(steps, 0.25);
}

std::vector<Cycle> takesOf(FrameList plane, int usualCount) {
    sortByAcquisition(plane);
    if (usualCount == 1) return untimedCycles(plane, 1);
    if (isDynamic(plane)) {
        Cycle cycle = cycleInOrder(plane);
        cycle.dynamic = true;
        return {cycle};
    }
    const std::optional<PhaseMark> kind = usableMark(plane);
    if (!kind) return untimedCycles(plane, usualCount);
    std::vector<Cycle> cycles;
    for (FrameList& attempt : attemptsIn(plane, *kind)) {
        cycles.push_back(rankedCycle(std::move(attempt), *kind));
    }
    return cycles;
}

}  // namespace myofield::dicom
