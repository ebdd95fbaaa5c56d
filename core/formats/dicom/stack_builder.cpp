#include "core/formats/dicom/stack_builder.hpp"

#include "core/base/statistics.hpp"
#include "core/base/text.hpp"
#include "core/compute/parallel.hpp"
#include "core/formats/dicom/grouping.hpp"
#include "core/formats/dicom/phases.hpp"

namespace myofield::dicom {
namespace {

std::vector<double> stepsBetweenSlices(const Geometry& geometry) {
    std::vector<double> steps;
    for (std::size_t i = 1; i < geometry.origins.size(); ++i) {
        steps.push_back(dot(geometry.origins[i] - geometry.origins[i - 1], geometry.normal()));
    }
    return steps;
}

Geometry geometryOf(const std::vector<Plane>& planes, const PhaseTable& table) {
    const Frame& first = *table.frames.front().front();
    Geometry geometry{first.spacing, first.xDirection, first.yDirection, {}, first.located};
    for (std::size_t slice = 0; slice < planes.size(); ++slice) {
        geometry.origins.push_back(first.located ? table.frames[slice].front()->origin
                                                 : PatientPoint{0, 0, planes[slice].depthMm});
    }
    std::vector<double> steps = stepsBetweenSlices(geometry);
    std::sort(steps.begin(), steps.end());
    if (!steps.empty()) {
        geometry.spacing.z = (steps[steps.size() / 2] + steps[(steps.size() - 1) / 2]) / 2;
    }
    return geometry;
}

void warnOfGaps(const Geometry& geometry, std::vector<std::string>& warnings) {
    const std::vector<double> steps = stepsBetweenSlices(geometry);
    const double usual = quantile(steps, 0.49);  // the smaller of two middle steps
    for (std::size_t i = 0; i < steps.size(); ++i) {
        if (std::abs(steps[i] - usual) < std::max(0.1, 0.03 * usual)) continue;
        warnings.push_back(
            concat("The gap between slices ", i, " and ", i + 1, " is ", fixed(steps[i], 1),
                   " mm, not ", fixed(usual, 1), " mm: ",
                   steps[i] > 1.7 * usual ? "a slice may be missing." : "the spacing is uneven."));
    }
}

void warnOfShifts(const Geometry& geometry, std::vector<std::string>& warnings) {
    if (geometry.origins.size() < 3) return;
    const Vector3 step = geometry.sliceStep();
    const Vector3 axis = (1 / dot(step, geometry.normal())) * step;
    double largest = 0;
    for (const PatientPoint& origin : geometry.origins) {
        const Vector3 offset = origin - geometry.origins.front();
        largest = std::max(largest, length(offset - dot(offset, geometry.normal()) * axis));
    }
    if (largest > std::min(geometry.spacing.x, geometry.spacing.y)) {
        warnings.push_back(
            concat("The slices are shifted against each other in their plane, by up to ",
                   fixed(largest, 1), " mm."));
    }
}

void warnOfHeader(const Frame& frame, std::vector<std::string>& warnings) {
    if (!frame.located) warnings.emplace_back("The images carry no position or orientation.");
    if (!frame.calibrated)
        warnings.emplace_back("The images carry no pixel size; 1 mm is assumed.");
    if (frame.file->pixels.layout.colour) warnings.emplace_back("Colour was turned into grey.");
}

void fillFrames(const PhaseTable& table, int threads, Stack& stack) {
    const Extent& image = table.frames.front().front()->file->pixels.layout.extent;
    const Extent extent{image.columns, image.rows, static_cast<int>(table.frames.size()),
                        static_cast<int>(table.frames.front().size())};
    stack.pixels = Volume<float>(extent);
    stack.sources.resize(static_cast<std::size_t>(extent.slices) * extent.phases);
    parallelFor(extent.slices * extent.phases, threads, [&](int i) {
        const int slice = i % extent.slices;
        const int phase = i / extent.slices;
        const Frame& frame = *table.frames[slice][phase];
        frame.file->pixels.rescaleInto(stack.pixels.frame(slice, phase), frame.index, frame.slope,
                                       frame.intercept);
        stack.sources[i] = frame.file->source;
        stack.sources[i].frame = frame.index;
        stack.sources[i].studyUid = frame.file->subject.studyUid;
        stack.sources[i].grid = {image.columns, image.rows,       frame.spacing,
                                 frame.origin,  frame.xDirection, frame.yDirection};
    });
}

}  // namespace

Stack buildStack(const FrameList& group, Allowance& allowance, int threads) {
    const std::vector<Plane> planes = planesOf(group);
    std::vector<ChosenCycle> cycles;
    cycles.reserve(planes.size());
    for (const Plane& plane : planes) cycles.push_back(chooseCycle(plane.frames));
    const PhaseTable table = alignPhases(cycles, allowance);
    const Frame& first = *table.frames.front().front();

    Stack stack;
    stack.geometry = geometryOf(planes, table);
    stack.description = first.file->description;
    if (stack.description.empty())
        stack.description = concat("Series ", std::llround(first.file->seriesNumber));
    stack.inverted = first.file->inverted;
    stack.subject = first.file->subject;
    stack.phaseTimesMs = table.timesMs;
    std::vector<double> rates;
    for (const FrameList& slice : table.frames) {
        if (const auto rate = slice.front()->heartRateBpm) rates.push_back(*rate);
    }
    if (!rates.empty()) stack.heartRateBpm = median(rates);

    stack.warnings = table.warnings;
    warnOfGaps(stack.geometry, stack.warnings);
    warnOfShifts(stack.geometry, stack.warnings);
    warnOfHeader(first, stack.warnings);
    fillFrames(table, threads, stack);
    return stack;
}

}  // namespace myofield::dicom
