#include "core/base/text.hpp"
#include "core/heart/strain/strain.hpp"

namespace myofield::strain {
namespace {

Json peakOf(const Curve& curve) {
    return curve.percent.empty() ? Json() : Json(curve.peak);
}

Json peakPhaseOf(const Curve& curve) {
    return curve.percent.empty() ? Json() : Json(curve.peakPhase);
}

}  // namespace

Json toJson(const Strain& strain) {
    Json segments = Json::array();
    for (const SegmentStrain& segment : strain.segments) {
        segments.push_back(
            Json::object({{"segment", segment.number},
                          {"name", segment.name},
                          {"circumferential_percent", peakOf(segment.circumferential)},
                          {"radial_percent", peakOf(segment.radial)},
                          {"circumferential_curve", segment.circumferential.percent},
                          {"radial_curve", segment.radial.percent}}));
    }
    return Json::object({{"version", 1},
                         {"reference_phase", strain.reference},
                         {"gcs_percent", peakOf(strain.circumferential)},
                         {"grs_percent", peakOf(strain.radial)},
                         {"gls_percent", peakOf(strain.longitudinal)},
                         {"gcs_phase", peakPhaseOf(strain.circumferential)},
                         {"grs_phase", peakPhaseOf(strain.radial)},
                         {"gls_phase", peakPhaseOf(strain.longitudinal)},
                         {"circumferential_curve", strain.circumferential.percent},
                         {"radial_curve", strain.radial.percent},
                         {"longitudinal_curve", strain.longitudinal.percent},
                         {"segments", segments},
                         {"cycle_error_pixels", strain.cycleError.closed},
                         {"open_cycle_error_pixels", strain.cycleError.open},
                         {"warnings", strain.warnings}});
}

std::string toCsv(const Strain& strain, const std::vector<double>& phaseTimesMs) {
    std::string text = "segment,name,direction,phase,time_ms,strain_percent\r\n";
    const auto add = [&](int number, const std::string& name, const char* direction,
                         const Curve& curve) {
        for (std::size_t phase = 0; phase < curve.percent.size(); ++phase) {
            text += concat(number, ",", name, ",", direction, ",", phase, ",",
                           phase < phaseTimesMs.size() ? fixed(phaseTimesMs[phase], 1) : "", ",",
                           fixed(curve.percent[phase], 2), "\r\n");
        }
    };
    add(0, "global", "circumferential", strain.circumferential);
    add(0, "global", "radial", strain.radial);
    add(0, "global", "longitudinal", strain.longitudinal);
    for (const SegmentStrain& segment : strain.segments) {
        add(segment.number, segment.name, "circumferential", segment.circumferential);
        add(segment.number, segment.name, "radial", segment.radial);
    }
    return text;
}

}  // namespace myofield::strain
