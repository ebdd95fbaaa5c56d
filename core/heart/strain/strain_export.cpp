#include "core/base/text.hpp"
#include "core/heart/strain/strain.hpp"

namespace myofield::strain {
namespace {

Json numberOrNull(std::optional<double> value) {
    return value ? Json(*value) : Json();
}

/// The peak and what goes with it, under keys that start with `name`.
void addPeak(Json& json, const std::string& name, const Curve& curve) {
    json[name + "_percent"] = curve.percent.empty() ? Json() : Json(curve.peak);
    json[name + "_phase"] = curve.percent.empty() ? Json() : Json(curve.peakPhase);
    json[name + "_time_to_peak_ms"] = numberOrNull(curve.timeToPeakMs);
    json[name + "_systolic_rate_per_s"] = numberOrNull(curve.systolicRatePerS);
    json[name + "_diastolic_rate_per_s"] = numberOrNull(curve.diastolicRatePerS);
}

Json segmentJson(const SegmentStrain& segment) {
    Json json = Json::object({{"segment", segment.number}, {"name", segment.name}});
    addPeak(json, "circumferential", segment.circumferential);
    addPeak(json, "radial", segment.radial);
    json["tracked_percent"] = segment.trackedPercent;
    json["circumferential_curve"] = segment.circumferential.percent;
    json["radial_curve"] = segment.radial.percent;
    return json;
}

}  // namespace

Json toJson(const Strain& strain) {
    Json json = Json::object({{"version", 1}, {"reference_phase", strain.reference}});
    addPeak(json, "gcs", strain.circumferential);
    addPeak(json, "grs", strain.radial);
    addPeak(json, "gls", strain.longitudinal);
    addPeak(json, "rv_free_wall", strain.rvFreeWall);
    const std::optional<Torsion>& torsion = strain.torsion;
    json["twist_degrees"] = torsion ? Json(torsion->peakDegrees) : Json();
    json["twist_phase"] = torsion ? Json(torsion->peakPhase) : Json();
    json["torsion_degrees_per_cm"] = torsion ? Json(torsion->degreesPerCm) : Json();
    const auto addCurves = [&](const std::string& name, const Curve& curve) {
        json[name + "_curve"] = curve.percent;
        json[name + "_rate_curve"] = curve.ratePerS;
    };
    addCurves("circumferential", strain.circumferential);
    addCurves("radial", strain.radial);
    addCurves("longitudinal", strain.longitudinal);
    addCurves("rv_free_wall", strain.rvFreeWall);
    json["twist_curve"] = torsion ? torsion->twistDegrees : std::vector<double>();
    json["segments"] = Json::array();
    for (const SegmentStrain& segment : strain.segments)
        json["segments"].push_back(segmentJson(segment));
    json["tracked_percent"] = strain.trackedPercent;
    json["excluded_slices"] = strain.excludedSlices;
    json["guided_by_labels"] = strain.guidedByLabels;
    json["cycle_error_pixels"] = strain.cycleError.closed;
    json["open_cycle_error_pixels"] = strain.cycleError.open;
    json["warnings"] = strain.warnings;
    return json;
}

std::string toCsv(const Strain& strain, const std::vector<double>& phaseTimesMs) {
    std::string text =
        "segment,name,direction,phase,time_ms,strain_percent,rate_per_s,time_to_peak_ms,"
        "twist_degrees\r\n";
    const auto cell = [](const std::vector<double>& values, std::size_t phase, int decimals) {
        return phase < values.size() ? fixed(values[phase], decimals) : "";
    };
    const std::vector<double> none;
    const auto add = [&](int number, const std::string& name, const char* direction,
                         const Curve& curve, const std::vector<double>& twist) {
        for (std::size_t phase = 0; phase < curve.percent.size(); ++phase) {
            text += concat(number, ",", name, ",", direction, ",", phase, ",",
                           cell(phaseTimesMs, phase, 1), ",", cell(curve.percent, phase, 2), ",",
                           cell(curve.ratePerS, phase, 3), ",",
                           curve.timeToPeakMs ? fixed(*curve.timeToPeakMs, 0) : "", ",",
                           cell(twist, phase, 2), "\r\n");
        }
    };
    add(0, "global", "circumferential", strain.circumferential,
        strain.torsion ? strain.torsion->twistDegrees : none);
    add(0, "global", "radial", strain.radial, none);
    add(0, "global", "longitudinal", strain.longitudinal, none);
    add(0, "global", "rv_free_wall", strain.rvFreeWall, none);
    for (const SegmentStrain& segment : strain.segments) {
        add(segment.number, segment.name, "circumferential", segment.circumferential, none);
        add(segment.number, segment.name, "radial", segment.radial, none);
    }
    return text;
}

}  // namespace myofield::strain
