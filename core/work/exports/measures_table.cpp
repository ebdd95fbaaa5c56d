#include "core/base/masks.hpp"
#include "core/base/text.hpp"
#include "core/formats/csv/csv.hpp"
#include "core/heart/longaxis/function.hpp"
#include "core/heart/measures/dynamics.hpp"
#include "core/work/exports/encoders.hpp"
#include "core/work/report/report.hpp"

namespace myofield::exports {
namespace {

/// A line for each number. One that cannot be known has an empty value.
class MeasuresTable {
public:
    explicit MeasuresTable(const Stack& stack) : timesMs_(stack.phaseTimesMs) {}

    void add(const std::string& name, std::optional<double> value, const char* unit,
             std::optional<int> phase = {}, std::optional<int> segment = {}) {
        const bool timed = phase && *phase < std::ssize(timesMs_);
        const std::string number = value && std::isfinite(*value) ? toText(*value) : "";
        text +=
            io::csvLine({name, usable ? number : "not usable", unit, phase ? concat(*phase) : "",
                         timed ? toText(timesMs_[*phase]) : "", segment ? concat(*segment) : ""});
    }

    void addCurve(const std::string& name, const std::vector<double>& values, const char* unit) {
        for (int phase = 0; phase < std::ssize(values); ++phase) {
            add(name, values[phase], unit, phase);
        }
    }

    /// With the time to that peak and the fastest rates, under names that start with `name`.
    void addPeak(const std::string& name, const strain::Curve& curve,
                 std::optional<int> segment = {}) {
        const bool known = !curve.percent.empty();
        add(name + "_percent", known ? std::optional(curve.peak) : std::nullopt, "%",
            known ? std::optional(curve.peakPhase) : std::nullopt, segment);
        add(name + "_time_to_peak_ms", curve.timeToPeakMs, "ms", {}, segment);
        add(name + "_systolic_rate_per_s", curve.systolicRatePerS, "1/s", {}, segment);
        add(name + "_diastolic_rate_per_s", curve.diastolicRatePerS, "1/s", {}, segment);
    }

    void addWords(const char* name, const std::string& words) {
        text += io::csvLine({name, words, "", "", "", ""});
    }

    bool usable = true;
    std::string text = io::csvLine({"measure", "value", "unit", "phase", "time_ms", "segment"});

private:
    std::vector<double> timesMs_;
};

void addVentricle(MeasuresTable& table, Structure structure, const report::Report& report) {
    const std::string side = infoOf(structure).key;
    const study::Measures& measures = report.measures;
    const study::Ventricle& ventricle = measures.of(structure);
    table.add(side + "_edv_ml", study::ifLabelled(ventricle.edvMl), "ml", measures.edPhase);
    table.add(side + "_esv_ml", ventricle.esvMl, "ml", measures.esPhase);
    table.add(side + "_sv_ml", ventricle.svMl, "ml");
    table.add(side + "_ef_percent", ventricle.efPercent, "%");
    if (const auto& interval = report.review.efInterval(structure)) {
        table.add(side + "_ef_low_percent", interval->low, "%");
        table.add(side + "_ef_high_percent", interval->high, "%");
    }
    table.add(side + "_output_l_min", ventricle.outputLPerMin, "l/min");
    table.add(side + "_edv_ml_m2", measures.indexed(study::ifLabelled(ventricle.edvMl)), "ml/m2");
    table.add(side + "_esv_ml_m2", measures.indexed(ventricle.esvMl), "ml/m2");
    table.add(side + "_sv_ml_m2", measures.indexed(ventricle.svMl), "ml/m2");
    table.add(side + "_output_l_min_m2", measures.indexed(ventricle.outputLPerMin), "l/min/m2");
    const study::PeakRates rates = peakRates(*report.stack, measures, structure);
    table.add(side + "_peak_ejection_ml_s", rates.ejection, "ml/s");
    table.add(side + "_peak_filling_ml_s", rates.filling, "ml/s");
}

void addFunction(MeasuresTable& table, const report::Report& report) {
    const study::Measures& measures = report.measures;
    addVentricle(table, Structure::Lv, report);
    table.add("lv_mass_g", study::ifLabelled(measures.massG), "g", measures.edPhase);
    table.add("lv_mass_g_m2", measures.indexed(study::ifLabelled(measures.massG)), "g/m2");
    addVentricle(table, Structure::Rv, report);
    table.add("ed_phase", measures.edPhase, "");
    table.add("es_phase", measures.esPhase, "");
    table.add("base_slice", measures.baseSlice, "");
    table.add("rv_base_slice", measures.rvBaseSlice, "");
    table.add("apex_slice", measures.apexSlice, "");
    table.add("bsa_m2", measures.bsaM2, "m2");
    table.add("heart_rate_bpm", measures.heartRateBpm, "1/min");
    table.addWords("papillary",
                   measures.papillary == study::Papillary::Cavity ? "cavity" : "myocardium");
    table.addWords("sex", report::sexName(report.patient.sex));
    table.add("age_years", report.patient.ageYears, "a");
    if (const Json ranges = rangesJson(measures, report.patient);
        table.usable && !ranges.is_null()) {
        for (const Json& name : ranges.at("outside"))
            table.addWords("outside_reference_range", name.get<std::string>());
    }
    table.addCurve("lv_volume_ml", measures.lv.volumeMl, "ml");
    table.addCurve("rv_volume_ml", measures.rv.volumeMl, "ml");
    const std::vector<double> thickening = thickeningPercent(measures);
    for (int i = 0; i < std::ssize(measures.edThicknessMm); ++i) {
        table.add("ed_thickness_mm", measures.edThicknessMm[i], "mm", measures.edPhase, i + 1);
        table.add("es_thickness_mm", measures.esThicknessMm[i], "mm", measures.esPhase, i + 1);
        table.add("thickening_percent", thickening[i], "%", {}, i + 1);
    }
}

void addStrainRows(MeasuresTable& table, const strain::Strain& strain) {
    table.addPeak("gcs", strain.circumferential);
    table.addPeak("grs", strain.radial);
    table.addPeak("rv_free_wall", strain.rvFreeWall);
    if (const auto& torsion = strain.torsion) {
        table.add("twist_degrees", torsion->peakDegrees, "deg", torsion->peakPhase);
        table.add("torsion_degrees_per_cm", torsion->degreesPerCm, "deg/cm", torsion->peakPhase);
        table.addCurve("twist_curve", torsion->twistDegrees, "deg");
    }
    table.add("tracked_percent", strain.trackedPercent, "%");
    table.addCurve("circumferential_curve", strain.circumferential.percent, "%");
    table.addCurve("radial_curve", strain.radial.percent, "%");
    table.addCurve("rv_free_wall_curve", strain.rvFreeWall.percent, "%");
    for (const strain::SegmentStrain& segment : strain.segments) {
        table.addPeak("circumferential", segment.circumferential, segment.number);
        table.addPeak("radial", segment.radial, segment.number);
    }
}

std::vector<double> maskVolumesMl(const LabelVolume& mask, const Geometry& geometry) {
    std::vector<double> volumes(mask.phases());
    for (int phase = 0; phase < mask.phases(); ++phase) {
        for (int slice = 0; slice < mask.slices(); ++slice) {
            volumes[phase] += static_cast<double>(countInside(mask.frame(slice, phase).values())) *
                              geometry.voxelMl(slice);
        }
    }
    return volumes;
}

}  // namespace

report::Report reportOn(const Request& request) {
    return report::compile(request.work, request.withStrain,
                           request.backend ? *request.backend : Backend::cpu());
}

File makePdf(const Request& request, const std::string&) {
    const report::Report report = reportOn(request);
    return {report::encodePdf(report), report.unusable};
}

File makeJson(const Request& request, const std::string&) {
    const report::Report report = reportOn(request);
    return {jsonText(toJson(report)) + '\n', report.unusable};
}

File makeMeasures(const Request& request, const std::string&) {
    const Stack& stack = *request.work.stack;
    MeasuresTable table(stack);
    if (request.content == Content::Mask) {
        table.addCurve("mask_volume_ml", maskVolumesMl(request.work.mask, stack.geometry), "ml");
        return {std::move(table.text)};
    }
    report::Report report = reportOn(request);
    table.usable = report.unusable.empty();
    table.addWords("usable", table.usable ? "yes" : report::unusableText(report));
    table.addWords("model", report.madeBy);
    addFunction(table, report);
    if (report.strain) addStrainRows(table, *report.strain);
    if (const auto& function = report.longAxis) {
        for (const longaxis::FigureInfo& info : longaxis::figureTable)
            table.add(info.key, ((*function).*info.figure).value, info.unit);
        table.addCurve("longitudinal_curve", function->strainPercent, "%");
    }
    for (const std::string& warning : report.warnings) table.addWords("warning", warning);
    return {std::move(table.text), std::move(report.warnings)};
}

}  // namespace myofield::exports
