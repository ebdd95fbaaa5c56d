#include "core/study/measures.hpp"

namespace myofield::study {
namespace {

Json orNull(std::optional<double> value) {
    return value ? Json(*value) : Json();
}

Json ventricleJson(const Ventricle& ventricle, const Measures& measures,
                   std::optional<double> massG) {
    Json json = Json::object({{"edv_ml", ventricle.edvMl},
                              {"esv_ml", orNull(ventricle.esvMl)},
                              {"sv_ml", orNull(ventricle.svMl)},
                              {"ef_percent", orNull(ventricle.efPercent)}});
    if (massG) json.set("mass_g", *massG);
    json.set("volume_ml", ventricle.volumeMl);
    json.set("output_l_min", orNull(ventricle.outputLPerMin));
    json.set("edv_ml_m2", orNull(measures.indexed(ventricle.edvMl)));
    json.set("esv_ml_m2", orNull(measures.indexed(ventricle.esvMl)));
    json.set("sv_ml_m2", orNull(measures.indexed(ventricle.svMl)));
    json.set("output_l_min_m2", orNull(measures.indexed(ventricle.outputLPerMin)));
    if (massG) json.set("mass_g_m2", orNull(measures.indexed(massG)));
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
        {"papillary", measures.papillary == Papillary::Cavity ? "cavity" : "myocardium"},
        {"height_cm", orNull(measures.heightCm)},
        {"weight_kg", orNull(measures.weightKg)},
        {"bsa_m2", orNull(measures.bsaM2)},
        {"heart_rate_bpm", orNull(measures.heartRateBpm)},
        {"wall_thickness_mm",
         Json::object({{"ed", measures.edThicknessMm}, {"es", measures.esThicknessMm}})},
        {"warnings", measures.warnings},
    });
}

}  // namespace myofield::study
