#include "core/formats/dicom/stack_builder.hpp"

#include "core/base/statistics.hpp"
#include "core/base/text.hpp"
#include "core/compute/parallel.hpp"
#include "core/formats/dicom/phases.hpp"
#include "core/formats/dicom/planes.hpp"
#include "core/formats/dicom/resampling.hpp"

namespace myofield::dicom {
namespace {

std::vector<double> stepsBetweenSlices(const Geometry& geometry) {
    std::vector<double> steps;
    for (std::size_t i = 1; i < geometry.origins.size(); ++i) {
        steps.push_back(dot(geometry.origins[i] - geometry.origins[i - 1], geometry.normal()));
    }
    return steps;
}

/// A frame on the grid that most slices have; on a tie, the grid nearer the middle.
const Frame& commonGrid(const std::vector<ChosenTake>& takes) {
    const Frame& middle = takes[takes.size() / 2].cycle->first();
    std::vector<std::pair<const Frame*, double>> votes;
    for (const ChosenTake& take : takes) {
        const Frame& frame = take.cycle->first();
        auto vote = std::ranges::find_if(
            votes, [&](const auto& known) { return sameGrid(*known.first, frame); });
        if (vote == votes.end())
            vote = votes.emplace(vote, &frame, sameGrid(frame, middle) ? 0.5 : 0);
        ++vote->second;
    }
    return *std::ranges::max_element(votes, {}, [](const auto& vote) {
                return vote.second;
            })->first;
}

Geometry geometryOf(const std::vector<ChosenTake>& takes, const Frame& common) {
    Geometry geometry{common.spacing, common.xDirection, common.yDirection, {}, common.located};
    const Vector3 normal = geometry.normal();
    // A resampled slice lies square behind the last one that kept its grid.
    PatientPoint anchor = common.origin;
    for (const ChosenTake& take : takes) {
        const Frame& frame = take.cycle->first();
        if (!common.located) {
            geometry.origins.push_back({0, 0, take.depthMm});
        } else if (sameGrid(frame, common)) {
            geometry.origins.push_back(anchor = frame.origin);
        } else {
            geometry.origins.push_back(anchor +
                                       dot(frame.grid().centre() - anchor, normal) * normal);
        }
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
            concat("The gap between slices ", i + 1, " and ", i + 2, " is ", fixed(steps[i], 1),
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

void judgeHeaders(const BuiltStack& built, const Frame& common, Stack& stack) {
    std::vector<std::string>& warnings = stack.warnings;
    if (!common.located) warnings.emplace_back("The images carry no position or orientation.");
    if (!common.calibrated) {
        warnings.emplace_back("The images carry no pixel size; 1 mm is assumed.");
        stack.unusable.emplace_back("The pixel spacing is lost, so no volume can be measured.");
    }
    if (common.file->pixels.layout.colour) warnings.emplace_back("Colour was turned into grey.");
    for (const Frame* frame : built.shown) {
        if (frame->repair.empty() || std::ranges::count(warnings, frame->repair) > 0) continue;
        warnings.emplace_back(frame->repair);
    }
    std::vector<std::string> resampled;
    for (int slice = 0; slice < std::ssize(built.takes); ++slice) {
        if (!sameGrid(built.takes[slice]->first(), common)) resampled.push_back(concat(slice + 1));
    }
    if (resampled.empty()) return;
    warnings.push_back(concat(resampled.size() == 1 ? "Slice " : "Slices ", join(resampled, ", "),
                              " had another matrix, pixel size or orientation, and ",
                              resampled.size() == 1 ? "was" : "were", " resampled."));
}

void fillFrames(const PhaseTable& table, const Frame& common, int threads, Stack& stack) {
    const Extent extent{common.extent().columns, common.extent().rows,
                        static_cast<int>(table.frames.size()),
                        static_cast<int>(table.frames.front().size())};
    stack.pixels = Volume<float>::unset(extent);
    stack.sources.resize(static_cast<std::size_t>(extent.slices) * extent.phases);
    parallelFor(extent.slices * extent.phases, threads, [&](int i) {
        const int slice = i % extent.slices;
        const int phase = i / extent.slices;
        const Frame& frame = *table.frames[slice][phase];
        FrameSource& source = stack.sources[i] = frame.file->source;
        source.frame = frame.index;
        source.grid = frame.grid();
        source.resampled = !sameGrid(frame, common);
        const ImageView<float> target = stack.pixels.frame(slice, phase);
        if (!source.resampled) {
            return frame.file->pixels.rescaleInto(target, frame.index, frame.slope,
                                                  frame.intercept);
        }
        Image<float> own(source.grid.columns, source.grid.rows);
        frame.file->pixels.rescaleInto(own, frame.index, frame.slope, frame.intercept);
        ImageGrid grid = common.grid();
        grid.origin = stack.geometry.origins[slice];
        std::ranges::fill(target, 0);
        resample(own, source.grid, target, grid);
    });
}

void describeStack(const BuiltStack& built, const Frame& lead, Stack& stack) {
    // Where each slice has a numbered description, the first one's is shown.
    const ImageFile& first = *built.takes.front()->first().file;
    const ImageFile& named = first.protocol.name == lead.file->protocol.name ? first : *lead.file;
    stack.description = named.description;
    if (stack.description.empty())
        stack.description = concat("Series ", std::llround(named.seriesNumber));
    stack.inverted = lead.file->inverted;
    stack.subject = lead.file->subject;
    stack.date = lead.file->date;
    std::vector<double> rates;
    for (const Cycle* take : built.takes) {
        if (const auto rate = take->first().heartRateBpm) rates.push_back(*rate);
    }
    if (!rates.empty()) stack.heartRateBpm = median(rates);
}

}  // namespace

BuiltStack buildStack(std::vector<ChosenTake> takes, const Frame& lead, Allowance& allowance,
                      int threads) {
    const Frame& common = commonGrid(takes);
    if (dot(common.grid().normal(), lead.grid().normal()) < 0) std::ranges::reverse(takes);
    BuiltStack built;
    built.takes.reserve(takes.size());
    for (const ChosenTake& take : takes) built.takes.push_back(take.cycle);
    const PhaseTable table = alignPhases(built.takes, common.extent(), allowance);
    for (const FrameList& slice : table.frames) {
        built.shown.insert(built.shown.end(), slice.begin(), slice.end());
    }

    Stack& stack = built.stack;
    stack.geometry = geometryOf(takes, common);
    describeStack(built, lead, stack);
    stack.phaseTimesMs = table.timesMs;
    stack.warnings = table.warnings;
    warnOfGaps(stack.geometry, stack.warnings);
    warnOfShifts(stack.geometry, stack.warnings);
    judgeHeaders(built, common, stack);
    fillFrames(table, common, threads, stack);
    return built;
}

}  // namespace myofield::dicom
