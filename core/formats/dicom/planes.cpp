#include "core/formats/dicom/planes.hpp"

#include "core/base/statistics.hpp"

namespace myofield::dicom {
namespace {

constexpr double directionTolerance = 0.01;  // a little over half a degree
constexpr double spacingTolerance = 0.002;   // half a pixel across 256
constexpr double roundingMm = 0.05;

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

}  // namespace

std::vector<Plane> planesOf(const FrameList& frames) {
    std::vector<Plane> planes = planePerFrame(frames);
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

bool sameGrid(const Frame& a, const Frame& b) {
    return a.extent().columns == b.extent().columns && a.extent().rows == b.extent().rows &&
           length(a.xDirection - b.xDirection) < directionTolerance &&
           length(a.yDirection - b.yDirection) < directionTolerance &&
           std::abs(a.spacing.x / b.spacing.x - 1) < spacingTolerance &&
           std::abs(a.spacing.y / b.spacing.y - 1) < spacingTolerance;
}

}  // namespace myofield::dicom
