#include "core/formats/dicom/grouping.hpp"

#include "core/formats/dicom/scans.hpp"

namespace myofield::dicom {
namespace {

/// The cosine of 5 degrees. Slices that are added to a stack keep within it; other views do not.
constexpr double leastParallelCosine = 0.9962;
/// By this factor the heart rate may differ between a slice and its repeat. Stress raises it more.
constexpr double restingRateFactor = 1.25;

/// Whether two values differ by at most that factor. An unknown value, 0, agrees with any.
bool withinFactor(double a, double b, double factor) {
    return a <= 0 || b <= 0 || (a <= factor * b && b <= factor * a);
}

const Protocol& protocolIn(const Group& group) {
    return group.lead->file->protocol;
}

double slabOf(const Frame& frame) {
    return frame.thicknessMm > 0 ? frame.thicknessMm : frame.spacing.z;
}

double depthIn(const Group& group, const Frame& frame) {
    return dot(frame.grid().centre() - PatientPoint{}, group.lead->grid().normal());
}

Group groupOf(const Scan& scan) {
    Group group{&scan.first(), scan.phases};
    for (const Plane& plane : scan.planes) {
        const double depth =
            group.lead->located ? depthIn(group, *plane.frames.front()) : plane.depthMm;
        std::ranges::move(takesOf(plane.frames, scan.phases),
                          std::back_inserter(group.slices[depth]));
    }
    // The first take's own length counts where a plane holds several.
    if (group.lead->declaredPhases < 2) {
        const std::vector<Cycle>& takes = group.slices.begin()->second;
        if (takes.size() > 1) group.phases = std::ranges::max(takes, {}, &Cycle::size).size();
    }
    return group;
}

/// The depth of the group's slice that lies nearest.
double nearestDepth(const Group& group, double depth) {
    const auto above = group.slices.lower_bound(depth);
    if (above == group.slices.begin()) return above->first;
    const double below = std::prev(above)->first;
    return above == group.slices.end() || depth - below < above->first - depth ? below
                                                                               : above->first;
}

/// A slice that is planned again seldom lands exactly where it was.
double samePlaneMm(const Group& group) {
    return std::min(1.5, 0.25 * slabOf(*group.lead));
}

bool sameHeartRate(const Cycle& a, const Cycle& b) {
    const auto beatMs = [](const Cycle& cycle) {
        const int phases = std::max(cycle.size(), cycle.first().declaredPhases);
        return cycle.kind == TriggerTimeMs ? cycle.usualStep() * phases : 0;
    };
    return withinFactor(a.first().heartRateBpm.value_or(0), b.first().heartRateBpm.value_or(0),
                        restingRateFactor) &&
           withinFactor(beatMs(a), beatMs(b), restingRateFactor);
}

/// How the slices of a part lie against those of a group.
struct Fit {
    int repeated = 0;  ///< on one of the group's planes
    int crowded = 0;   ///< between two of them, and cutting into one
    int added = 0;
    double gapMm = HUGE_VAL;  ///< between the nearest two
    bool sameRate = true;     ///< for most slices, against the nearest one
};

Fit fitInto(const Group& group, const Group& part) {
    Fit fit;
    int sameRates = 0;
    for (const auto& [own, takes] : part.slices) {
        const double depth = depthIn(group, takes.front().first());
        const double nearest = nearestDepth(group, depth);
        const double gap = std::abs(depth - nearest);
        const bool between =
            depth > group.slices.begin()->first && depth < group.slices.rbegin()->first;
        if (gap <= samePlaneMm(group)) {
            ++fit.repeated;
        } else {
            ++(between && gap < 0.9 * slabOf(*group.lead) ? fit.crowded : fit.added);
        }
        fit.gapMm = std::min(fit.gapMm, gap);
        sameRates += sameHeartRate(takes.front(), group.slices.at(nearest).front()) ? 1 : 0;
    }
    fit.sameRate = 2 * sameRates >= std::ssize(part.slices);
    return fit;
}

/// Whether the part could be further slices of the group. The scanner lowers the flip angle to
/// limit heating, and the operator changes the field of view, from one breath-hold to the next.
bool couldContinue(const Group& group, const Group& part) {
    const Frame& a = *group.lead;
    const Frame& b = *part.lead;
    const Vector3 normal = a.grid().normal();
    if (!a.located || (group.phases > 1) != (part.phases > 1) ||
        std::abs(dot(normal, b.grid().normal())) < leastParallelCosine ||
        !withinFactor(group.phases, part.phases, 2) ||
        !withinFactor(protocolIn(group).flipAngle, protocolIn(part).flipAngle, 1.6) ||
        !withinFactor(protocolIn(group).echoMs, protocolIn(part).echoMs, 1.6)) {
        return false;
    }
    if (sameGrid(a, b)) return true;
    const ImagePoint centre = a.grid().toImage(b.grid().centre());
    return a.calibrated && b.calibrated && centre.x > 0 && centre.x < a.extent().columns &&
           centre.y > 0 && centre.y < a.extent().rows;
}

/// Whether the part was acquired as the group was, closely enough to stand in for its slices.
bool couldRepeat(const Group& group, const Group& part) {
    constexpr double factor = 1.25;
    const Protocol& a = protocolIn(group);
    const Protocol& b = protocolIn(part);
    // A copy on another grid keeps the time of its original; a repeat has its own.
    const bool copied = !sameGrid(*group.lead, *part.lead) && part.lead->acquiredAt > 0 &&
                        part.lead->acquiredAt == group.lead->acquiredAt;
    return !copied && withinFactor(group.phases, part.phases, 1.35) &&
           withinFactor(a.flipAngle, b.flipAngle, factor) &&
           withinFactor(a.repetitionMs, b.repetitionMs, factor) &&
           withinFactor(a.echoMs, b.echoMs, factor) &&
           withinFactor(group.lead->spacing.x, part.lead->spacing.x, 1.35);
}

bool sameStudy(const Group& a, const Group& b) {
    return a.lead->file->source.studyUid == b.lead->file->source.studyUid;
}

bool sameName(const Group& a, const Group& b) {
    // Stills of many sequences share the cine's planes, and have no timing to tell them apart.
    if (a.phases == 1) return a.lead->file->description == b.lead->file->description;
    return protocolIn(a).name == protocolIn(b).name;
}

/// Moves the part's slices over. Those on the group's planes move only `withRepeats`.
void moveSlices(Group& part, Group& group, bool withRepeats) {
    std::vector<std::pair<double, std::vector<Cycle>>> moved;
    for (auto slice = part.slices.begin(); slice != part.slices.end();) {
        const double depth = depthIn(group, slice->second.front().first());
        const double nearest = nearestDepth(group, depth);
        const bool repeated = std::abs(depth - nearest) <= samePlaneMm(group);
        if (repeated && !withRepeats) {
            ++slice;
            continue;
        }
        moved.emplace_back(repeated ? nearest : depth, std::move(slice->second));
        slice = part.slices.erase(slice);
    }
    for (auto& [depth, takes] : moved) {
        std::ranges::move(takes, std::back_inserter(group.slices[depth]));
    }
}

/// The group of the same name that the part continues or repeats: the first at its heart rate.
Group* homeOf(const Group& part, std::vector<Group>& groups) {
    Group* home = nullptr;
    for (Group& group : groups) {
        if (group.replanned || !sameName(group, part) || !sameStudy(group, part) ||
            !couldContinue(group, part)) {
            continue;
        }
        const Fit fit = fitInto(group, part);
        const bool alike = fit.sameRate && couldRepeat(group, part);
        if (fit.crowded > 1) {
            group.replanned = alike && part.slices.size() + 1 >= group.slices.size();
        } else if (alike) {
            return &group;
        } else if (fit.repeated + fit.crowded == 0 && home == nullptr) {
            home = &group;
        }
    }
    return home;
}

/// Whether a part under another name or study UID holds slices that the group lacks.
bool completes(const Group& group, const Group& part) {
    constexpr int mostOverlap = 2;  // operators start on the last slice or two, to be safe
    constexpr std::size_t mostOfOtherStudy = 6;  // more would be a stack in its own right
    constexpr double longestVisitSeconds = 2 * 3600;
    if (group.replanned || part.replanned || !couldContinue(group, part)) return false;
    if (group.phases == 1 && !sameName(group, part)) return false;
    const Fit fit = fitInto(group, part);
    if (fit.crowded > 0 || fit.repeated > std::min(mostOverlap, fit.added) ||
        (fit.repeated > 0 && !fit.sameRate)) {
        return false;
    }
    const bool adjoins = fit.gapMm < 3.5 * std::max(slabOf(*group.lead), group.lead->spacing.z);
    if (sameStudy(group, part)) return adjoins || sameGrid(*group.lead, *part.lead);
    return adjoins && part.slices.size() <= mostOfOtherStudy &&
           std::abs(group.lead->acquiredAt - part.lead->acquiredAt) < longestVisitSeconds;
}

/// Lets each group, the largest first, take the slices that complete it.
void completeGroups(std::vector<Group>& groups) {
    std::ranges::stable_sort(groups, std::greater(),
                             [](const Group& group) { return group.slices.size(); });
    for (auto group = groups.begin(); group != groups.end(); ++group) {
        // A slice that was too far off may adjoin the group once it has grown.
        for (std::size_t before = 0; before < group->slices.size();) {
            before = group->slices.size();
            for (auto part = group + 1; part != groups.end(); ++part) {
                if (!part->slices.empty() && completes(*group, *part)) {
                    moveSlices(*part, *group, false);
                }
            }
        }
    }
    std::erase_if(groups, [](const Group& group) { return group.slices.empty(); });
}

}  // namespace

std::vector<Group> groupFrames(const std::vector<Frame>& frames) {
    std::vector<Group> all;
    for (const FrameList& kind : splitByKind(frames)) {
        std::vector<Group> groups;
        for (const Scan& scan : scansOf(kind)) {
            Group part = groupOf(scan);
            if (Group* home = homeOf(part, groups)) {
                moveSlices(part, *home, true);
            } else {
                groups.push_back(std::move(part));
                checkStackCount(all.size() + groups.size());
            }
        }
        completeGroups(groups);
        std::ranges::move(groups, std::back_inserter(all));
    }
    return all;
}

}  // namespace myofield::dicom
