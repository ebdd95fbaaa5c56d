#include "core/formats/dicom/scans.hpp"

#include <map>
#include <set>

#include "core/base/error.hpp"
#include "core/base/statistics.hpp"
#include "core/formats/dicom/limits.hpp"

namespace myofield::dicom {
namespace {

auto kindKey(const Frame& frame) {
    const ImageFile& file = *frame.file;
    return std::tie(file.subject.patientId, file.subject.patientName, file.subject.studyDate,
                    file.protocol.kind, frame.component, frame.echo, frame.located);
}

/// More than the UID, since some anonymisers give every file the same one.
auto identity(const Frame& frame) {
    const ImageFile& file = *frame.file;
    return std::tie(file.source.sopInstanceUid, frame.index, frame.origin.x, frame.origin.y,
                    frame.origin.z, frame.phaseMarks, frame.acquiredAt, file.instanceNumber,
                    file.source.studyUid, file.description, frame.extent().columns,
                    frame.extent().rows);
}

/// Splits by a UID, unless an anonymiser has given every image one of its own.
std::vector<FrameList> splitByUid(const FrameList& frames, std::string FrameSource::*uid) {
    std::vector<FrameList> parts =
        splitBy(frames, [&](const Frame& frame) { return std::tie(frame.file->source.*uid); });
    // Without positions, nothing but the series says that frames belong together.
    if (parts.size() < frames.size() || !frames.front()->located) return parts;
    return {frames};
}

std::vector<FrameList> splitBySeries(const FrameList& frames) {
    std::vector<FrameList> series;
    for (const FrameList& study : splitByUid(frames, &FrameSource::studyUid)) {
        for (FrameList& part : splitByUid(study, &FrameSource::seriesUid)) {
            const auto number = [](const Frame& frame) { return frame.file->seriesNumber; };
            std::ranges::move(splitBy(std::move(part), number), std::back_inserter(series));
        }
    }
    return series;
}

std::vector<FrameList> splitByGrid(const FrameList& frames) {
    std::vector<FrameList> grids;
    for (const Frame* frame : frames) {
        auto grid = std::ranges::find_if(
            grids, [&](const FrameList& known) { return sameGrid(*known.front(), *frame); });
        if (grid == grids.end()) grid = grids.emplace(grid);
        checkStackCount(grids.size());
        grid->push_back(frame);
    }
    return grids;
}

Scan scanOf(const FrameList& frames) {
    Scan scan{planesOf(frames)};
    std::vector<std::size_t> counts;
    counts.reserve(scan.planes.size());
    for (const Plane& plane : scan.planes) counts.push_back(plane.frames.size());
    const int declared = frames.front()->declaredPhases;
    scan.phases = declared > 1 ? declared : static_cast<int>(median(counts));
    return scan;
}

bool holdsOnePhase(const Scan& scan) {
    const auto revisited = std::ranges::count_if(
        scan.planes, [](const Plane& plane) { return plane.frames.size() > 1; });
    return 2 * revisited < std::ssize(scan.planes);
}

/// Whether series of one image a plane are the phases of a cine, as opposed to repeated stills.
bool arePhases(const Scan& joined) {
    constexpr std::size_t fewestUndeclared = 5;  // more than a still is repeated
    const FrameList& frames = joined.planes[joined.planes.size() / 2].frames;
    std::set<decltype(Frame::phaseMarks)> marks;
    for (const Frame* frame : frames) marks.insert(frame->phaseMarks);
    const int declared = frames.front()->declaredPhases;
    if (declared > 1) return marks.size() > 1 || std::ssize(frames) == declared;
    return marks.size() >= fewestUndeclared;
}

/// Joins the series that are one cine's phases, and passes the others on as they are.
void joinPhases(const FrameList& singles, std::vector<Scan>& scans) {
    const auto name = [](const Frame& frame) { return std::tie(frame.file->protocol.name); };
    for (const FrameList& named : splitBy(singles, name)) {
        for (const FrameList& study : splitByUid(named, &FrameSource::studyUid)) {
            for (const FrameList& grid : splitByGrid(study)) {
                if (Scan joined = scanOf(grid); grid.front()->located && arePhases(joined)) {
                    scans.push_back(std::move(joined));
                    continue;
                }
                for (const FrameList& series : splitBySeries(grid)) scans.push_back(scanOf(series));
            }
        }
    }
}

void borrowPixelSize(const std::vector<Frame*>& series) {
    const auto lender = std::ranges::find_if(series, &Frame::calibrated);
    if (lender == series.end()) return;
    for (Frame* frame : series) {
        if (frame->calibrated) continue;
        frame->spacing = (*lender)->spacing;
        frame->calibrated = true;
        frame->repair = "Some images carry no pixel size; that of their series is used.";
    }
}

/// Some anonymisers give every image one position, and leave SliceLocation as it was.
void spreadBySliceLocation(const std::vector<Frame*>& series) {
    const Frame& first = *series.front();
    const double start = first.sliceLocation.value_or(0);
    double reach = 0;
    for (const Frame* frame : series) {
        if (!frame->located || !frame->sliceLocation || frame->origin != first.origin ||
            !sameGrid(*frame, first)) {
            return;
        }
        reach = std::max(reach, std::abs(*frame->sliceLocation - start));
    }
    if (reach < 1) return;
    for (Frame* frame : series) {
        const double depth = frame->sliceLocation.value_or(0) - start;
        frame->origin = frame->origin + depth * frame->grid().normal();
        frame->repair = "All images carry one position; their slice locations are used instead.";
    }
}

}  // namespace

void checkStackCount(std::size_t count) {
    if (count > maxStacks) fail("it holds more than ", maxStacks, " stacks: open a part of it");
}

void repairPlacements(std::vector<Frame>& frames) {
    std::map<std::tuple<std::string_view, std::string_view, double, int, int>, std::vector<Frame*>>
        series;
    for (Frame& frame : frames) {
        const ImageFile& file = *frame.file;
        series[{file.subject.patientId, file.source.seriesUid, file.seriesNumber,
                frame.extent().columns, frame.extent().rows}]
            .push_back(&frame);
    }
    for (const auto& [key, members] : series) {
        borrowPixelSize(members);
        spreadBySliceLocation(members);
    }
}

std::vector<FrameList> splitByKind(const std::vector<Frame>& frames) {
    FrameList all;
    all.reserve(frames.size());
    for (const Frame& frame : frames) all.push_back(&frame);
    std::vector<FrameList> kinds = splitBy(std::move(all), kindKey);
    for (FrameList& kind : kinds) {
        FrameList distinct;
        for (const FrameList& copies : splitBy(kind, identity)) distinct.push_back(copies.front());
        kind = std::move(distinct);
    }
    return kinds;
}

std::vector<Scan> scansOf(const FrameList& frames) {
    std::vector<Scan> scans;
    FrameList singles;
    for (const FrameList& series : splitBySeries(frames)) {
        for (const FrameList& grid : splitByGrid(series)) {
            if (Scan scan = scanOf(grid); holdsOnePhase(scan)) {
                singles.insert(singles.end(), grid.begin(), grid.end());
            } else {
                scans.push_back(std::move(scan));
            }
        }
    }
    joinPhases(singles, scans);
    std::ranges::stable_sort(scans, {},
                             [](const Scan& scan) { return scan.first().acquisitionOrder(); });
    return scans;
}

}  // namespace myofield::dicom
