#include "core/heart/measures/dynamics.hpp"

namespace myofield::study {
namespace {

Json ventricleJson(const Ventricle& ventricle, const Measures& measures,
                   std::optional<double> massG) {
    Json json = Json::object({{"edv_ml", orNull(ifLabelled(ventricle.edvMl))},
                              {"esv_ml", orNull(ventricle.esvMl)},
                              {"sv_ml", orNull(ventricle.svMl)},
                              {"ef_percent", orNull(ventricle.efPercent)}});
    if (massG) json["mass_g"] = orNull(ifLabelled(*massG));
    json["volume_ml"] = ventricle.volumeMl;
    json["output_l_min"] = orNull(ventricle.outputLPerMin);
    json["edv_ml_m2"] = orNull(measures.indexed(ifLabelled(ventricle.edvMl)));
    json["esv_ml_m2"] = orNull(measures.indexed(ventricle.esvMl));
    json["sv_ml_m2"] = orNull(measures.indexed(ventricle.svMl));
    json["output_l_min_m2"] = orNull(measures.indexed(ventricle.outputLPerMin));
    if (massG) json["mass_g_m2"] = orNull(measures.indexed(ifLabelled(*massG)));
    return json;
}

}  // namespace

Json toJson(const Measures& measures) {
    return Json::object({
        {"ed_phase", measures.edPhase},
        {"es_phase", measures.esPhase},
        {"lv", ventricleJson(measures.lv, measures, measures.massG)},
        {"rv", ventricleJson(measures.rv, measures, std::nullopt)},
        {"base_slice", measures.baseSlice},
        {"apex_slice", measures.apexSlice},
        {"rv_base_slice", measures.rvBaseSlice},
        {"papillary", measures.papillary == Papillary::Cavity ? "cavity" : "myocardium"},
        {"height_cm", orNull(measures.heightCm)},
        {"weight_kg", orNull(measures.weightKg)},
        {"bsa_m2", orNull(measures.bsaM2)},
        {"heart_rate_bpm", orNull(measures.heartRateBpm)},
        {"wall_thickness_mm",
         Json::object({{"ed", measures.edThicknessMm}, {"es", measures.esThicknessMm}})},
        {"wall_thickening_percent", thickeningPercent(measures)},
        {"warnings", measures.warnings},
    });
}

}  // namespace myofield::study
