#include "core/formats/dicom/grouping.hpp"

#include "core/base/error.hpp"
#include "core/base/statistics.hpp"
#include "core/formats/dicom/limits.hpp"

namespace myofield::dicom {
namespace {

constexpr double directionTolerance = 0.01;  // a little over half a degree
constexpr double spacingTolerance = 0.002;   // half a pixel across 256
constexpr double roundingMm = 0.05;

bool sameGrid(const Frame& a, const Frame& b) {
    return length(a.xDirection - b.xDirection) < directionTolerance &&
           length(a.yDirection - b.yDirection) < directionTolerance &&
           std::abs(a.spacing.x / b.spacing.x - 1) < spacingTolerance &&
           std::abs(a.spacing.y / b.spacing.y - 1) < spacingTolerance;
}

auto exactKey(const Frame& frame) {
    static const std::string anySeries;
    const ImageFile& file = *frame.file;
    const Extent& extent = file.pixels.layout.extent;
    // Without positions, nothing but the series says that frames belong together.
    return std::tie(file.subject.patientId, file.subject.patientName, file.subject.studyUid,
                    file.kind, frame.component, extent.columns, extent.rows, frame.located,
                    frame.located ? anySeries : file.source.seriesUid);
}

/// More than the UID, since some anonymisers give every file the same one.
auto identity(const Frame& frame) {
    return std::tie(frame.file->source.sopInstanceUid, frame.index, frame.origin.x, frame.origin.y,
                    frame.origin.z, frame.phaseMarks, frame.acquiredAt, frame.file->instanceNumber);
}

void checkStackCount(std::size_t count) {
    if (count > maxStacks) fail("it holds more than ", maxStacks, " stacks: open a part of it");
}

std::vector<FrameList> splitByGrid(const FrameList& frames) {
    std::vector<FrameList> grids;
    for (const FrameList& copies : splitBy(frames, identity)) {
        const Frame* frame = copies.front();
        auto grid = std::find_if(grids.begin(), grids.end(), [&](const FrameList& candidate) {
            return sameGrid(*candidate.front(), *frame);
        });
        if (grid == grids.end()) grid = grids.emplace(grid);
        checkStackCount(grids.size());
        grid->push_back(frame);
    }
    return grids;
}

std::vector<Plane> joinPlanes(const std::vector<Plane>& planes, double toleranceMm) {
    std::vector<Plane> joined;
    for (const Plane& plane : planes) {
        if (joined.empty() || plane.depthMm - joined.back().depthMm > toleranceMm) {
            joined.push_back({plane.depthMm, {}});
        }
        FrameList& frames = joined.back().frames;
        frames.insert(frames.end(), plane.frames.begin(), plane.frames.end());
    }
    return joined;
}

/// From the first frame's position to the farthest one; zero if all lie in one place.
Vector3 spanOfPositions(const FrameList& frames) {
    Vector3 span;
    for (const Frame* frame : frames) {
        const Vector3 offset = frame->origin - frames.front()->origin;
        if (length(offset) > length(span)) span = offset;
    }
    return span;
}

/// A plane for each frame. Frames with no position and no timing are taken as slices.
std::vector<Plane> planePerFrame(FrameList frames) {
    std::stable_sort(frames.begin(), frames.end(), [](const Frame* a, const Frame* b) {
        return std::pair(a->file->instanceNumber, a->index) <
               std::pair(b->file->instanceNumber, b->index);
    });
    const Frame& first = *frames.front();
    const bool timed = std::any_of(frames.begin(), frames.end(), [&](const Frame* frame) {
        return frame->phaseMarks != first.phaseMarks;
    });
    const bool hasLocations = std::any_of(frames.begin(), frames.end(), [&](const Frame* frame) {
        return frame->sliceLocation != first.sliceLocation;
    });
    const Vector3 normal = cross(first.xDirection, first.yDirection);
    const Vector3 span = spanOfPositions(frames);
    std::vector<Plane> planes;
    planes.reserve(frames.size());
    for (const Frame* frame : frames) {
        double depth = timed ? 0 : static_cast<double>(planes.size()) * first.spacing.z;
        if (length(span) > roundingMm) depth = dot(frame->origin - first.origin, normalised(span));
        if (hasLocations) depth = frame->sliceLocation.value_or(0);
        if (frame->located) depth = dot(frame->origin - PatientPoint{}, normal);
        planes.push_back({depth, {frame}});
    }
    return planes;
}

bool isCine(const FrameList& series) {
    const std::vector<Plane> planes = planesOf(series);
    const auto revisited = std::count_if(
        planes.begin(), planes.end(), [](const Plane& plane) { return plane.frames.size() > 1; });
    return series.front()->declaredPhases > 1 || 2 * revisited >= std::ssize(planes);
}

}  // namespace

std::vector<FrameList> splitBySeries(const FrameList& frames) {
    std::vector<FrameList> series = splitBy(frames, [](const Frame& frame) {
        return std::tie(frame.file->source.seriesUid, frame.file->seriesNumber);
    });
    if (series.size() < frames.size()) return series;
    // Some anonymisers give every file a series UID of its own.
    return splitBy(frames, [](const Frame& frame) { return frame.file->seriesNumber; });
}

std::vector<Plane> planesOf(const FrameList& group) {
    std::vector<Plane> planes = planePerFrame(group);
    std::stable_sort(planes.begin(), planes.end(),
                     [](const Plane& a, const Plane& b) { return a.depthMm < b.depthMm; });
    planes = joinPlanes(planes, roundingMm);
    // A slice that is planned again seldom lands exactly where it was.
    std::vector<double> steps;
    for (std::size_t i = 1; i < planes.size(); ++i) {
        steps.push_back(planes[i].depthMm - planes[i - 1].depthMm);
    }
    return joinPlanes(planes, std::min(1.5, 0.15 * quantile(steps, 0.75)));
}

std::vector<FrameList> groupFrames(const std::vector<Frame>& frames) {
    FrameList all;
    all.reserve(frames.size());
    for (const Frame& frame : frames) all.push_back(&frame);

    std::vector<FrameList> groups;
    for (const FrameList& alike : splitBy(std::move(all), exactKey)) {
        for (const FrameList& grid : splitByGrid(alike)) {
            // A localiser may share the cine's grid, and must not replace one of its slices.
            FrameList cine;
            FrameList stills;
            for (const FrameList& series : splitBySeries(grid)) {
                FrameList& target = isCine(series) ? cine : stills;
                target.insert(target.end(), series.begin(), series.end());
            }
            if (!cine.empty()) groups.push_back(std::move(cine));
            const auto name = [](const Frame& frame) { return std::tie(frame.file->description); };
            for (FrameList& named : splitBy(std::move(stills), name))
                groups.push_back(std::move(named));
            checkStackCount(groups.size());
        }
    }
    return groups;
}

}  // namespace myofield::dicom
