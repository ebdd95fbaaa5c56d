#include "core/work/report/report.hpp"

#include <set>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/stopwatch.hpp"

namespace myofield::report {
namespace {

/// The labels at ED of the slices that have a ring of segments.
LabelVolume labelsToTrack(const LabelVolume& labels, const study::Measures& measures) {
    LabelVolume tracked(labels.extent().onePhase());
    for (int slice = 0; slice < labels.slices(); ++slice) {
        if (measures.segments.slices[slice].ring < 0) continue;
        tracked.setFrame(slice, 0, labels.frame(slice, measures.edPhase));
    }
    return tracked;
}

void addStrain(const Request& request, const Backend& backend, RunControl& control,
               Report& report) {
    const Stack& stack = *request.stack;
    const study::Measures& measures = report.measures;
    const LabelVolume labels = labelsToTrack(request.labels, measures);
    if (stack.pixels.phases() < 2 || std::ranges::find(labels, LvMyocardium) == labels.end()) {
        report.warnings.emplace_back("there is no strain: it needs two phases and a labelled wall");
        return;
    }
    // Strain is measured within slices, and on thin ones a 3D field would take many times as long.
    motion::Options options = request.motion;
    if (options.dimensions == motion::Dimensions::Auto)
        options.dimensions = motion::Dimensions::Two;
    const motion::Tracking tracking =
        motion::track(stack.pixels, stack.geometry.spacing,
                      motion::requestAround(labels, stack.geometry.spacing, measures.edPhase),
                      options, backend, control);
    if (tracking.summary.outcome == Outcome::Cancelled) return;
    report.strain = strain::measure(
        tracking, stack, labels, assignSegments(labels, 0, measures.segments), backend.threads());
    for (const auto* more : {&tracking.summary.warnings, &std::as_const(report.strain->warnings)}) {
        report.warnings.insert(report.warnings.end(), more->begin(), more->end());
    }
}

void dropRepeats(std::vector<std::string>& lines) {
    std::set<std::string> seen;
    std::erase_if(lines, [&](const std::string& line) { return !seen.insert(line).second; });
}

}  // namespace

Report compile(Request request, const Backend& backend, RunControl& control) {
    const Stack& stack = *request.stack;
    if (request.labels.empty()) fail("there are no labels to report on");
    const Stopwatch watch;
    Report report{
        .stack = request.stack,
        .measures = study::measure(stack, request.labels, request.settings, backend.threads()),
        .doubts = std::move(request.doubts),
        .correctedFrames = request.correctedFrames,
        .warnings = stack.warnings};
    for (const auto* more : {&request.warnings, &report.measures.warnings}) {
        report.warnings.insert(report.warnings.end(), more->begin(), more->end());
    }
    report.measureSeconds = watch.seconds();

    // Strain is that of the wall alone, so it comes before the papillary muscles join it.
    if (stack.view == CardiacView::LongAxis) {
        report.warnings.emplace_back(
            "this is a long-axis view, but the measures assume a short-axis stack");
    } else if (request.withStrain) {
        addStrain(request, backend, control, report);
    }
    report.strainSeconds = watch.seconds() - report.measureSeconds;
    report.labels = request.settings.papillary == study::Papillary::Myocardium
                        ? study::withPapillaryMuscles(stack, std::move(request.labels))
                        : std::move(request.labels);
    dropRepeats(report.warnings);
    return report;
}

Json toJson(const Report& report) {
    Json json = study::toJson(report.measures);
    json["warnings"] = report.warnings;
    Json flags = Json::array();
    for (const analysis::Doubt& doubt : report.doubts) {
        flags.push_back(Json::object({{"slice", doubt.frame.slice},
                                      {"phase", doubt.frame.phase},
                                      {"reasons", doubt.reasons}}));
    }
    json["flags"] = flags;
    json["corrected_frames"] = report.correctedFrames;
    json["strain"] = report.strain ? strain::toJson(*report.strain) : Json();
    json["notice"] = researchNotice;
    return json;
}

}  // namespace myofield::report
