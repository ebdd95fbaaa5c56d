#include "core/formats/dicom/source_volumes.hpp"

#include <utility>

#include "core/base/label_sampling.hpp"
#include "core/base/masks.hpp"

namespace myofield::dicom {
namespace {

bool haveOneGrid(const FrameSource& a, const FrameSource& b) {
    if (!a.resampled && !b.resampled) return true;
    constexpr double rounding = 1e-3;  // what OHIF allows between two orientations
    return a.resampled == b.resampled && a.grid.columns == b.grid.columns &&
           a.grid.rows == b.grid.rows && std::abs(a.grid.spacing.x - b.grid.spacing.x) < rounding &&
           std::abs(a.grid.spacing.y - b.grid.spacing.y) < rounding &&
           length(a.grid.xDirection - b.grid.xDirection) < rounding &&
           length(a.grid.yDirection - b.grid.yDirection) < rounding;
}

/// dcmqi moves each frame to the nearest plane of the volume that begins with `first`.
bool liesInVolumeOf(const ImageGrid& first, const ImageGrid& other, double stepMm) {
    constexpr double unseenPixels = 0.25;
    constexpr double unseenSteps = 0.1;
    const ImagePoint shift = first.toImage(other.origin);
    const double steps = dot(other.origin - first.origin, first.normal()) / stepMm;
    return std::max(std::abs(shift.x), std::abs(shift.y)) < unseenPixels &&
           std::abs(steps - std::round(steps)) < unseenSteps;
}

SourceVolume volumeOfSlices(const Stack& stack, const LabelVolume& labels, int phase,
                            const std::vector<int>& slices) {
    SourceVolume volume{.firstSlice = slices.front(), .lastSlice = slices.back()};
    Stack& own = volume.stack;
    const FrameSource& first = stack.sources.at(phase * labels.slices() + slices.front());
    const Extent extent{first.grid.columns, first.grid.rows, static_cast<int>(slices.size())};
    own.pixels = Volume<float>(extent);
    own.geometry = {
        .spacing = {first.grid.spacing.x, first.grid.spacing.y, stack.geometry.spacing.z},
        .xDirection = first.grid.xDirection,
        .yDirection = first.grid.yDirection,
        .oriented = true};
    own.subject = stack.subject;
    own.subject.studyUid = first.studyUid;
    volume.labels = LabelVolume(extent);
    for (int place = 0; place < extent.slices; ++place) {
        const int slice = slices[place];
        FrameSource& source =
            own.sources.emplace_back(stack.sources[phase * labels.slices() + slice]);
        own.geometry.origins.push_back(source.grid.origin);
        const MaskView drawn = labels.frame(slice, phase);
        if (!std::exchange(source.resampled, false)) {
            volume.labels.setFrame(place, 0, drawn);
            continue;
        }
        for (int y = 0; y < extent.rows; ++y) {
            for (int x = 0; x < extent.columns; ++x) {
                const PatientPoint point = source.grid.toPatient({1.0 * x, 1.0 * y});
                volume.labels(x, y, place) =
                    sampleLabel(drawn, stack.geometry.toImage(point, slice));
            }
        }
    }
    return volume;
}

}  // namespace

std::vector<SourceVolume> sourceVolumes(const Stack& stack, const LabelVolume& labels, int phase) {
    const auto sourceOf = [&](int slice) -> const FrameSource& {
        return stack.sources.at(phase * labels.slices() + slice);
    };
    std::vector<std::vector<int>> groups;
    for (int slice = 0; slice < labels.slices(); ++slice) {
        const FrameSource& source = sourceOf(slice);
        const auto group = std::ranges::find_if(groups, [&](const std::vector<int>& slices) {
            const FrameSource& first = sourceOf(slices.front());
            return first.seriesUid == source.seriesUid && first.studyUid == source.studyUid &&
                   haveOneGrid(first, source) &&
                   liesInVolumeOf(first.grid, source.grid, stack.geometry.spacing.z);
        });
        (group != groups.end() ? *group : groups.emplace_back()).push_back(slice);
    }
    std::vector<SourceVolume> volumes;
    for (const std::vector<int>& slices : groups) {
        SourceVolume volume = volumeOfSlices(stack, labels, phase, slices);
        if (countInside(volume.labels) > 0) volumes.push_back(std::move(volume));
    }
    return volumes;
}

}  // namespace myofield::dicom
