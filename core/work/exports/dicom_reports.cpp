#include <cmath>

#include "core/base/printable.hpp"
#include "core/base/text.hpp"
#include "core/formats/dicom/reports.hpp"
#include "core/heart/longaxis/function.hpp"
#include "core/heart/measures/dynamics.hpp"
#include "core/work/exports/encoders.hpp"

// The report's figures under the codes that PS3.16 has for cardiac MR.
namespace myofield::exports {
namespace {

using dicom::Code;
using dicom::MeasurementGroup;
using Modifiers = std::vector<std::pair<Code, Code>>;

/// What is not known is left out.
void addFigure(MeasurementGroup& group, const Code& name, std::optional<double> value,
               const char* unit, const Modifiers& modifiers = {}) {
    if (!value || !std::isfinite(*value)) return;
    group.measurements.push_back({name, *value, unit, modifiers});
}

/// The figure, and then the same for each square metre of body surface.
void addWithIndex(MeasurementGroup& group, const study::Measures& measures, const Code& name,
                  std::optional<double> value, const char* unit, const char* indexedUnit,
                  Modifiers modifiers = {}) {
    addFigure(group, name, value, unit, modifiers);
    modifiers.emplace_back(Code{"DCM", "121425", "Index"}, Code{"LN", "8277-6", "BSA"});
    addFigure(group, name, measures.indexed(value), indexedUnit, modifiers);
}

Code siteOfLabel(Label label) {
    return {"SCT", infoOf(label).code, infoOf(label).codeMeaning};
}

MeasurementGroup ventricleGroup(const report::Report& report, Structure structure) {
    const study::Measures& measures = report.measures;
    const study::Ventricle& ventricle = measures.of(structure);
    const bool left = structure == Structure::Lv;
    const std::string side = left ? "Left" : "Right";
    MeasurementGroup group{infoOf(structure).name, siteOfLabel(infoOf(structure).cavity)};
    addWithIndex(group, measures,
                 {"LN", left ? "8821-1" : "8822-9", side + " Ventricular ED Volume"},
                 study::ifLabelled(ventricle.edvMl), "ml", "ml/m2");
    addWithIndex(group, measures,
                 {"LN", left ? "8823-7" : "8824-5", side + " Ventricular ES Volume"},
                 ventricle.esvMl, "ml", "ml/m2");
    addWithIndex(group, measures, {"SCT", "90096001", "Stroke Volume"}, ventricle.svMl, "ml",
                 "ml/m2");
    addFigure(group,
              {"LN", left ? "8811-2" : "8818-7", side + " ventricular ejection fraction by MR"},
              ventricle.efPercent, "%");
    addWithIndex(group, measures, {"SCT", "82799009", "Cardiac Output"}, ventricle.outputLPerMin,
                 "l/min", "l/min/m2");
    const study::PeakRates rates = peakRates(*report.stack, measures, structure);
    addFigure(group, {"DCM", "122616", "Peak Ejection Rate"}, rates.ejection, "ml/s");
    addFigure(group, {"DCM", "122618", "Peak Filling Rate"}, rates.filling, "ml/s");
    return group;
}

/// Shortening peaks at the curve's minimum, and thickening at its maximum.
void addPeakStrains(MeasurementGroup& group, const strain::Curve& circumferential,
                    const strain::Curve& radial) {
    const auto add = [&](const Code& name, const strain::Curve& curve, const Code& extreme) {
        if (curve.percent.empty()) return;
        addFigure(group, name, curve.peak, "%", {{Code{"DCM", "121401", "Derivation"}, extreme}});
    };
    add({"DCM", "130677", "Circumferential Lagrangian Strain"}, circumferential,
        {"SCT", "255605001", "Minimum"});
    add({"DCM", "130675", "Radial Lagrangian Strain"}, radial, {"SCT", "56851009", "Maximum"});
}

MeasurementGroup myocardiumGroup(const report::Report& report) {
    const study::Measures& measures = report.measures;
    MeasurementGroup group{infoOf(LvMyocardium).name, siteOfLabel(LvMyocardium)};
    const Code papillary = measures.papillary == study::Papillary::Myocardium
                               ? Code{"DCM", "122621", "Papillary Muscle Included"}
                               : Code{"DCM", "122620", "Papillary Muscle Excluded"};
    addWithIndex(group, measures, {"LN", "18087-7", "Left Ventricle Mass"},
                 study::ifLabelled(measures.massG), "g", "g/m2",
                 {{Code{"DCM", "122670", "Papillary Muscle Included/Excluded"}, papillary}});
    if (report.strain) addPeakStrains(group, report.strain->circumferential, report.strain->radial);
    return group;
}

/// `index` counts the AHA's segments from 0.
MeasurementGroup segmentGroup(const report::Report& report, int index) {
    static constexpr std::array<const char*, segmentCount> sites{
        "264850008", "396482007", "396646008", "264846001", "396652009", "396654005",
        "264848000", "396647004", "396649001", "264847005", "396655006", "396656007",
        "264844003", "264845002", "264849008", "264853005"};
    MeasurementGroup group{concat("AHA segment ", index + 1),
                           Code{"SCT", sites.at(index),
                                concat("left ventricle ", segmentName(index + 1), " segment")}};
    const auto addThickness = [&](const std::vector<double>& thicknessMm, const Code& moment) {
        if (index >= std::ssize(thicknessMm)) return;
        addFigure(group, {"DCM", "122445", "Wall Thickness"}, thicknessMm[index], "mm",
                  {{Code{"SCT", "272518008", "Cardiac Cycle Point"}, moment}});
    };
    const study::Measures& measures = report.measures;
    addThickness(measures.edThicknessMm, {"SCT", "416190007", "End diastole"});
    if (measures.esPhase != measures.edPhase) {
        addThickness(measures.esThicknessMm, {"SCT", "416430001", "End Systole"});
    }
    if (report.strain && index < std::ssize(report.strain->segments)) {
        const strain::SegmentStrain& segment = report.strain->segments[index];
        addPeakStrains(group, segment.circumferential, segment.radial);
    }
    return group;
}

/// A figure that is in doubt has no value, and so is left out.
std::vector<MeasurementGroup> longAxisGroups(const report::Report& report) {
    const longaxis::Function& function = *report.longAxis;
    const study::Measures& measures = report.measures;
    MeasurementGroup ventricle{"LV long axis", siteOfLabel(LvCavity)};
    addFigure(ventricle, {"DCM", "130670", "Longitudinal Lagrangian Strain"}, function.gls.value,
              "%", {{Code{"DCM", "121401", "Derivation"}, Code{"SCT", "255605001", "Minimum"}}});
    addWithIndex(ventricle, measures,
                 {"LN", "79996-5", "Left ventricular end diastolic volume biplane (MOD)"},
                 function.biplaneEdv.value, "ml", "ml/m2");
    addWithIndex(ventricle, measures,
                 {"LN", "80001-1", "Left ventricular end systolic volume biplane (MOD)"},
                 function.biplaneEsv.value, "ml", "ml/m2");
    addFigure(ventricle, {"LN", "79991-6", "Left ventricular ejection fraction biplane (MOD)"},
              function.biplaneEf.value, "%");
    // The standard has a code for TAPSE, but none for MAPSE.
    MeasurementGroup mitral{"Mitral annulus", Code{"SCT", "65197004", "Mitral Annulus"}};
    addFigure(mitral, {"DCM", "125327", "Excursion Distance"}, function.mapse.value, "mm");
    MeasurementGroup tricuspid{"Tricuspid annulus", Code{"SCT", "113259005", "Tricuspid Annulus"}};
    addFigure(tricuspid, {"LN", "77903-3", "Tricuspid Annular Plane Systolic Excursion (TAPSE)"},
              function.tapse.value, "mm");
    MeasurementGroup atrium{"Left atrium", Code{"SCT", "82471001", "Left atrium"}};
    addWithIndex(atrium, measures,
                 {"LN", "79981-7", "Left atrial end systolic volume biplane (area-length)"},
                 function.atrialVolume.value, "ml", "ml/m2");
    return {ventricle, mitral, tricuspid, atrium};
}

std::vector<MeasurementGroup> measurementGroups(const report::Report& report) {
    MeasurementGroup patient{"Patient"};
    addFigure(patient, {"LN", "8277-6", "BSA"}, report.measures.bsaM2, "m2");
    addFigure(patient, {"LN", "8867-4", "Heart rate"}, report.measures.heartRateBpm, "{H.B.}/min");
    std::vector groups{ventricleGroup(report, Structure::Lv), ventricleGroup(report, Structure::Rv),
                       myocardiumGroup(report), patient};
    if (report.longAxis) std::ranges::move(longAxisGroups(report), std::back_inserter(groups));
    for (int index = 0; index < segmentCount; ++index) {
        groups.push_back(segmentGroup(report, index));
    }
    return groups;
}

std::vector<std::string> reportComments(const report::Report& report) {
    std::vector<std::string> comments{report::researchNotice, "Labels: " + report.madeBy};
    if (!report.unusable.empty())
        comments.push_back("The figures are " + report::unusableText(report));
    for (const StructureInfo& info : structureTable) {
        const auto& interval = report.review.efInterval(info.structure);
        if (!interval || !report.unusable.empty()) continue;
        comments.push_back(concat("90% interval of the ", info.name, " ejection fraction: ",
                                  fixed(interval->low, 0), " to ", fixed(interval->high, 0), "%"));
    }
    if (!report.review.flags.empty()) {
        comments.push_back(concat("Flags not yet reviewed: ", report.review.flags.size()));
    }
    for (const std::string& warning : report.warnings) comments.push_back("Warning: " + warning);
    for (const std::string& line : split(report.comments, '\n')) {
        if (!line.empty()) comments.push_back("Reader's comment: " + printable(line));
    }
    return comments;
}

std::vector<std::string> reportObjectWarnings(const report::Report& report) {
    std::vector<std::string> warnings = provenanceWarnings(*report.stack);
    warnings.insert(warnings.end(), report.unusable.begin(), report.unusable.end());
    return warnings;
}

}  // namespace

File makeDicomPdf(const Request& request, const std::string&) {
    const report::Report report = reportOn(request);
    return {dicom::encapsulatePdf(*report.stack, report::encodePdf(report)),
            reportObjectWarnings(report)};
}

File makeStructuredReport(const Request& request, const std::string&) {
    const report::Report report = reportOn(request);
    dicom::MeasurementReport content{.comments = reportComments(report),
                                     .phases = {report.measures.edPhase},
                                     .reader = printable(report.reader),
                                     .reviewed = report.reviewed};
    if (report.measures.esPhase != report.measures.edPhase) {
        content.phases.push_back(report.measures.esPhase);
    }
    // A program that reads the figures would not read the comment that disowns them.
    if (report.unusable.empty()) content.groups = measurementGroups(report);
    return {dicom::encodeStructuredReport(*report.stack, content), reportObjectWarnings(report)};
}

}  // namespace myofield::exports
