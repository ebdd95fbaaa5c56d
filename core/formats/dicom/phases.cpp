#include "core/formats/dicom/phases.hpp"

#include <map>

#include "core/base/statistics.hpp"
#include "core/base/text.hpp"

namespace myofield::dicom {
namespace {

/// The commonest count, the larger on a tie. A slice that has lost frames votes for the count that
/// it declares, provided that some slice bears it out.
int commonCount(const std::vector<const Cycle*>& slices) {
    std::map<int, int> votes;
    for (const Cycle* slice : slices) votes[slice->size()] = 0;
    for (const Cycle* slice : slices) {
        const int declared = slice->frames.front()->declaredPhases;
        ++votes[votes.contains(declared) ? std::max(declared, slice->size()) : slice->size()];
    }
    return std::max_element(votes.rbegin(), votes.rend(),
                            [](const auto& a, const auto& b) { return a.second < b.second; })
        ->first;
}

/// Each phase's median mark, over the complete slices that are marked like the first of them.
Cycle typicalCycle(const std::vector<const Cycle*>& slices, int count) {
    std::vector<const Cycle*> complete;
    for (const Cycle* slice : slices) {
        const bool alike = complete.empty() || slice->kind == complete.front()->kind;
        if (slice->size() == count && alike) complete.push_back(slice);
    }
    Cycle typical = *complete.front();
    std::vector<double> marks(complete.size());
    for (int phase = 0; phase < count; ++phase) {
        for (std::size_t i = 0; i < complete.size(); ++i) marks[i] = complete[i]->marks[phase];
        typical.marks[phase] = median(marks);
    }
    return typical;
}

/// Whether a short cycle has lost frames, as opposed to dividing the heartbeat more coarsely.
bool hasLostFrames(const Cycle& cycle, const Cycle& typical) {
    if (cycle.size() > typical.size() || cycle.kind != typical.kind) return false;
    const int declared = cycle.frames.front()->declaredPhases;
    if (declared > 1) return declared == typical.size();
    const double stretch = cycle.usualStep() / typical.usualStep();
    return std::abs(stretch - 1) < std::abs(stretch * cycle.size() / typical.size() - 1);
}

/// The phase of each frame of a cycle that has lost some, judged by the gaps between its marks.
std::vector<double> placesAroundGaps(const Cycle& cycle, const Cycle& typical) {
    // The heart rate, and so the step, changes from slice to slice; but not by half.
    double step = typical.usualStep();
    if (const double own = cycle.usualStep(); own > 0) {
        step = own / std::max(1.0, std::round(own / step));
    }
    std::vector<double> places(cycle.marks.size());
    double spare = typical.size() - cycle.size();
    for (std::size_t i = 1; i < places.size(); ++i) {
        const double steps = std::round((cycle.marks[i] - cycle.marks[i - 1]) / step);
        const double lost = std::clamp(steps - 1, 0.0, spare);
        places[i] = places[i - 1] + 1 + lost;
        spare -= lost;
    }
    const double lead = std::round((cycle.marks.front() - typical.marks.front()) / step);
    for (double& place : places) place += std::clamp(lead, 0.0, spare);
    return places;
}

/// For each phase the frame whose place is nearest, round the heartbeat.
FrameList nearestFrames(const Cycle& cycle, const std::vector<double>& places, int count) {
    FrameList frames(count);
    for (int phase = 0; phase < count; ++phase) {
        const auto distance = [&](double place) {
            return std::min(std::abs(place - phase), count - std::abs(place - phase));
        };
        const auto nearest =
            std::min_element(places.begin(), places.end(),
                             [&](double a, double b) { return distance(a) < distance(b); });
        frames[phase] = cycle.frames[nearest - places.begin()];
    }
    return frames;
}

FrameList fitCycle(const Cycle& cycle, const Cycle& typical, int slice,
                   std::vector<std::string>& warnings) {
    const int count = typical.size();
    if (hasLostFrames(cycle, typical)) {
        const std::vector<double> places = placesAroundGaps(cycle, typical);
        std::vector<std::string> lost;
        for (int phase = 0; phase < count; ++phase) {
            if (!std::binary_search(places.begin(), places.end(), phase)) {
                lost.push_back(concat(phase + 1));
            }
        }
        warnings.push_back(concat("Slice ", slice + 1, " has only ", cycle.size(), " of the ",
                                  count, " phases; its nearest image stands in for phase ",
                                  join(lost, ", "), "."));
        return nearestFrames(cycle, places, count);
    }
    std::vector<double> places(cycle.marks.size());
    for (int i = 0; i < cycle.size(); ++i)
        places[i] = static_cast<double>(i) * count / cycle.size();
    warnings.push_back(concat("Slice ", slice + 1, " has ", cycle.size(), " phases, not ", count,
                              "; each phase shows its nearest image."));
    return nearestFrames(cycle, places, count);
}

}  // namespace

PhaseTable alignPhases(const std::vector<const Cycle*>& slices, const Extent& image,
                       Allowance& allowance) {
    const int count = commonCount(slices);
    // Short slices are filled up, so a stack may be far larger than its files.
    allowance.add(checkedExtent(image.columns, image.rows, std::ssize(slices), count));
    allowance.check();
    const Cycle typical = typicalCycle(slices, count);
    PhaseTable table;
    if (count > 1 && typical.kind == TriggerTimeMs) table.timesMs = typical.marks;
    if (count > 1 && !typical.kind && !typical.dynamic) {
        table.warnings.emplace_back("The images carry no timing; phases follow instance numbers.");
    }
    if (const int declared = typical.frames.front()->declaredPhases;
        declared > count && count > 1) {
        table.warnings.push_back(concat("The headers announce ", declared, " phases, but only ",
                                        count, " are present."));
    }
    for (int slice = 0; slice < std::ssize(slices); ++slice) {
        const Cycle& cycle = *slices[slice];
        table.frames.push_back(
            cycle.size() == count ? cycle.frames : fitCycle(cycle, typical, slice, table.warnings));
    }
    return table;
}

}  // namespace myofield::dicom
