#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/compute/parallel.hpp"
#include "core/methods/motion/tracking.hpp"
#include "core/methods/motion/warp.hpp"

// What tracking.hpp offers for points, contours and labels.
namespace myofield::motion {
namespace {

void requireLabelsOf(const Tracking& tracking, const LabelVolume& labels) {
    const Extent& extent = tracking.fields.at(0).extent;
    if (labels.extent() != extent) {
        fail("the labels are ", toText(labels.extent()), " but a phase of the cine is ",
             toText(extent));
    }
}

/// A point where each pair of neighbouring pixels differ.
std::vector<ImagePoint> outlinePoints(MaskView labels) {
    std::vector<ImagePoint> points;
    const Region region = boundingRegion(labels, 1);
    for (int y = region.y; y < region.y + region.rows; ++y) {
        for (int x = region.x; x < region.x + region.columns; ++x) {
            if (labels(x, y) != labels.clamped(x + 1, y)) points.push_back({x + 0.5, 1.0 * y});
            if (labels(x, y) != labels.clamped(x, y + 1)) points.push_back({1.0 * x, y + 0.5});
        }
    }
    return points;
}

}  // namespace

ImagePoint Tracking::carry(ImagePoint point, int slice, int from, int to) const {
    if (from == to) return point;
    return fields.at(to).carry(fields.at(from).carryBack(point, slice), slice);
}

Contour Tracking::carry(const Contour& contour, int slice, int from, int to) const {
    Contour carried = contour;
    for (ImagePoint& point : carried) point = carry(point, slice, from, to);
    return carried;
}

TrackRequest requestAround(const LabelVolume& labels, Spacing spacing, int reference) {
    constexpr double marginMm = 20;
    TrackRequest request{.reference = reference};
    Mask corners(labels.columns(), labels.rows());
    for (int slice = 0; slice < labels.slices(); ++slice) {
        const MaskView frame = labels.frame(slice);
        const Region own = boundingRegion(frame);
        if (own.empty()) continue;
        request.slices.push_back(slice);
        corners(own.x, own.y) = corners(own.x + own.columns - 1, own.y + own.rows - 1) = 1;
    }
    const double margin = std::ceil(marginMm / std::min(spacing.x, spacing.y));
    request.region =
        boundingRegion(corners, static_cast<int>(std::min<double>(maxImageSide, margin)));
    return request;
}

std::vector<CycleError> cycleErrors(const Tracking& tracking, MaskView labels, int slice) {
    constexpr std::size_t stride = 3;  // neighbouring points end alike
    const std::size_t phases = tracking.steps.size();
    const std::size_t last = (tracking.reference + phases - 1) % phases;
    const std::vector<ImagePoint> points = outlinePoints(labels);
    Contour starts;
    starts.reserve(points.size() / stride + 1);
    for (std::size_t i = 0; i < points.size(); i += stride) starts.push_back(points[i]);
    // Field by field, so that the processor can work on several points at once.
    Contour ends = starts;
    for (std::size_t turn = 0; turn < phases; ++turn) {
        const Field& step = tracking.steps[(tracking.reference + turn) % phases];
        for (ImagePoint& end : ends) end = step.carry(end, slice);
    }
    std::vector<CycleError> errors(starts.size());
    for (std::size_t i = 0; i < starts.size(); ++i) {
        const ImagePoint lastPlace = tracking.fields[last].carry(starts[i], slice);
        errors[i] = {distanceMm(starts[i], tracking.steps[last].carry(lastPlace, slice), {}),
                     distanceMm(starts[i], ends[i], {})};
    }
    return errors;
}

LabelVolume carryLabels(const Tracking& tracking, const LabelVolume& labels, int threads) {
    requireLabelsOf(tracking, labels);
    const int slices = labels.slices();
    LabelVolume carried(
        {labels.columns(), labels.rows(), slices, static_cast<int>(tracking.fields.size())});
    parallelFor(slices * carried.phases(), threads, [&](int frame) {
        const int slice = frame % slices;
        const int phase = frame / slices;
        if (phase == tracking.reference) return carried.setFrame(slice, phase, labels.frame(slice));
        carried.setFrame(slice, phase,
                         carryLabels(tracking.fields[phase], labels.frame(slice), slice));
    });
    return carried;
}

}  // namespace myofield::motion
