#include "core/work/report/report.hpp"

#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/base/stopwatch.hpp"
#include "core/heart/measures/dynamics.hpp"
#include "core/work/long_axis.hpp"

namespace myofield::report {
namespace {

void append(std::vector<std::string>& lines, const std::vector<std::string>& more) {
    for (const std::string& line : more) {
        if (std::ranges::count(lines, line) == 0) lines.push_back(line);
    }
}

LabelVolume labelsToTrack(const LabelVolume& labels, const study::Measures& measures) {
    LabelVolume tracked(labels.extent().onePhase());
    for (int slice = 0; slice < labels.slices(); ++slice) {
        const MaskView frame = labels.frame(slice, measures.edPhase);
        const auto holds = [&](Label label) { return holdsLabel(frame.values(), label); };
        if (!measures.lv.counts(slice) || !holds(LvCavity) || !holds(LvMyocardium)) continue;
        tracked.setFrame(slice, 0, frame);
    }
    return tracked;
}

/// Both figures say how much the wall thickens, so a wide gap means that one of them is wrong.
void warnOfRadialGaps(const strain::Strain& strain, Report& report) {
    // They differ by 10 or 20 points anyway: a segment may peak before or after ES.
    constexpr double widestGap = 30;
    const std::vector<double> thickening = study::thickeningPercent(report.measures);
    std::vector<std::string> names;
    for (const strain::SegmentStrain& segment : strain.segments) {
        if (!segment.radial.percent.empty() &&
            std::abs(segment.radial.peak - thickening.at(segment.number - 1)) > widestGap) {
            names.push_back(segment.name);
        }
    }
    if (names.empty()) return;
    report.warnings.push_back(
        concat("radial strain and wall thickening differ by over ", widestGap,
               " points, so check the contours of these segments: ", join(names, ", ")));
}

void addTrackedStrain(const work::Work& work, const Backend& backend, RunControl& control,
                      Report& report) {
    strain::Request request = strainRequest(work, report.measures);
    if (work.labels.phases() < 2 || !holdsLabel(request.wall, LvMyocardium)) {
        report.warnings.emplace_back("there is no strain: it needs two phases and a labelled wall");
        return;
    }
    strain::TrackedStrain tracked = strain::trackAndMeasure(
        *work.stack, work.labels, std::move(request), work.motionOptions(), backend, control);
    append(report.warnings, tracked.tracking.summary.warnings);
    append(report.warnings, tracked.strain.warnings);
    warnOfRadialGaps(tracked.strain, report);
    if (!tracked.strain.empty()) report.strain = std::move(tracked.strain);
}

}  // namespace

strain::Request strainRequest(const work::Work& work, const study::Measures& measures) {
    // The work's own labels count papillary muscles as cavity, so strain is the wall's alone.
    return {.reference = measures.edPhase,
            .wall = labelsToTrack(work.labels, measures),
            .segments = measures.segments,
            .excludedSlices = work.settings.noStrainSlices};
}

Report compile(const work::Work& work, bool withStrain, const Backend& backend,
               RunControl& control) {
    if (work.labels.empty()) fail("there are no labels to report on");
    const Stopwatch watch;
    Report report{measure(work, backend.threads())};
    report.stack = work.stack;
    report.labels = measuredLabels(work, report.measures, backend.threads());
    report.patient = patientOf(work);
    report.madeBy = describeMakers(work);
    report.reader = work.reader;
    report.comments = work.comments;
    report.correctedFrames = work.framesMadeBy(work::Maker::Person);
    report.carriedFrames = work.framesMadeBy(work::Maker::Carry);
    report.importedFrames = work.framesMadeBy(work::Maker::Import);
    report.reviewed = holdsPersonsWork(work) && report.review.flags.empty();
    append(report.warnings, report.unusable);
    append(report.warnings, work.stack->warnings);
    append(report.warnings, work.warnings);
    if (report.importedFrames > 0) report.warnings.emplace_back("labels were imported from a file");
    append(report.warnings, report.measures.warnings);
    if (report.longAxis) append(report.warnings, report.longAxis->warnings);
    report.measureSeconds = watch.seconds();

    if (!withStrain || work.stack->view == CardiacView::LongAxis) return report;
    addTrackedStrain(work, backend, control, report);
    report.strainSeconds = watch.seconds() - report.measureSeconds;
    return report;
}

Report compile(const work::Work& work, bool withStrain, const Backend& backend) {
    RunControl control;
    return compile(work, withStrain, backend, control);
}

std::string unusableText(const work::Figures& figures) {
    std::vector<std::string> causes = figures.unusable;
    for (std::string& cause : causes) {
        if (cause.ends_with('.')) cause.pop_back();
    }
    return causes.empty() ? "" : "not usable: " + join(causes, "; ");
}

std::string ventricleText(const work::Figures& figures, Structure structure) {
    const study::Ventricle& ventricle = figures.measures.of(structure);
    const char* name = infoOf(structure).name;
    if (ventricle.edvMl <= 0) return concat(name, ": not labelled");
    std::string text = concat(name, ": EDV ", fixed(ventricle.edvMl, 0), " ml");
    if (ventricle.esvMl) text += concat(", ESV ", fixed(*ventricle.esvMl, 0), " ml");
    if (ventricle.efPercent) text += concat(", EF ", fixed(*ventricle.efPercent, 1), "%");
    if (const auto& interval = figures.review.efInterval(structure))
        text += concat(" (90%: ", fixed(interval->low, 0), " to ", fixed(interval->high, 0), ")");
    if (structure == Structure::Lv && figures.measures.massG > 0)
        text += concat(", mass ", fixed(figures.measures.massG, 0), " g");
    return text;
}

Json toJson(const Report& report) {
    Json json = Json::object({{"usable", report.unusable.empty()}, {"model", report.madeBy}});
    json.update(study::toJson(report.measures));
    for (const StructureInfo& info : structureTable) {
        const auto& interval = report.review.efInterval(info.structure);
        json[info.key]["ef_interval"] =
            interval ? Json::array({interval->low, interval->high}) : Json();
        const study::PeakRates rates = peakRates(*report.stack, report.measures, info.structure);
        json[info.key]["peak_ejection_ml_s"] = orNull(rates.ejection);
        json[info.key]["peak_filling_ml_s"] = orNull(rates.filling);
    }
    const Patient& patient = report.patient;
    json["sex"] = patient.sex.empty() ? Json() : Json(sexName(patient.sex));
    json["age_years"] = orNull(patient.ageYears);
    json["reference_ranges"] =
        report.unusable.empty() ? rangesJson(report.measures, patient) : Json();
    json["warnings"] = report.warnings;
    Json flags = Json::array();
    for (const analysis::Flag& flag : report.review.flags) {
        flags.push_back(Json::object({{"structure", infoOf(flag.structure).key},
                                      {"slice", flag.frame.slice},
                                      {"phase", flag.frame.phase},
                                      {"ef_points", flag.efPoints},
                                      {"reasons", flag.reasons}}));
    }
    json["flags"] = flags;
    json["reviewed"] = report.reviewed;
    json["corrected_frames"] = report.correctedFrames;
    json["carried_frames"] = report.carriedFrames;
    json["imported_frames"] = report.importedFrames;
    json["strain"] = report.strain ? strain::toJson(*report.strain) : Json();
    json["long_axis"] = report.longAxis ? work::toJson(*report.longAxis) : Json();
    json["notice"] = researchNotice;
    return json;
}

}  // namespace myofield::report
