#include "core/work/report/reference_ranges.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/text.hpp"

namespace myofield::report {
namespace {

constexpr double youngestAdultYears = 18;

/// The lower and upper limits for men, and then for women. Zeros stand where there are none.
using Limits = std::array<double, 4>;

struct RangeRow {
    Quantity quantity;
    bool indexed;
    const char* field;  ///< in report.json
    Limits lv;          ///< Table 3: papillary muscles in the volume
    /// Table 4: papillary muscles in the mass. It is divided by ethnicity, and this is its
    /// Caucasian group, which holds four in five of its subjects.
    Limits lvWithPapillaryMass;
    Limits rv;  ///< Table 9: trabeculae in the volume, as Myofield always counts them
};

// clang-format off
constexpr std::array<RangeRow, 11> rangeRows{{
    {Quantity::Edv,    false, "edv_ml",          {81, 204, 68, 158},   {95, 217, 78, 160}, {74, 231, 59, 172}},
    {Quantity::Edv,    true,  "edv_ml_m2",       {49, 102, 46, 90},    {48, 106, 47, 91},  {47, 116, 44, 99}},
    {Quantity::Esv,    false, "esv_ml",          {17, 88, 14, 63},     {25, 87, 20, 61},   {26, 104, 17, 75}},
    {Quantity::Esv,    true,  "esv_ml_m2",       {11, 44, 11, 36},     {13, 43, 11, 35},   {16, 52, 13, 43}},
    {Quantity::Sv,     false, "sv_ml",           {53, 128, 45, 103},   {59, 142, 50, 107}, {33, 146, 32, 109}},
    {Quantity::Sv,     true,  "sv_ml_m2",        {30, 64, 29, 60},     {30, 69, 31, 61},   {21, 76, 25, 64}},
    {Quantity::Ef,     false, "ef_percent",      {51, 77, 54, 79},     {51, 77, 54, 79},   {44, 72, 47, 75}},
    {Quantity::Output, false, "output_l_min",    {3.6, 8.6, 2.9, 7.0}, {},                 {2.4, 8.6, 2.2, 7.1}},
    {Quantity::Output, true,  "output_l_min_m2", {1.9, 4.4, 1.8, 4.2}, {},                 {1.1, 4.7, 1.3, 4.1}},
    {Quantity::Mass,   false, "mass_g",          {60, 150, 47, 101},   {79, 164, 54, 112}, {}},
    {Quantity::Mass,   true,  "mass_g_m2",       {39, 72, 33, 56},     {43, 84, 34, 67},   {}}}};
// clang-format on

bool isChild(const Patient& patient) {
    return patient.ageYears && *patient.ageYears < youngestAdultYears;
}

bool hasRanges(const Patient& patient) {
    return !isChild(patient) && (patient.sex == "F" || patient.sex == "M");
}

std::optional<double> amountOf(const study::Measures& measures, Structure structure,
                               Quantity quantity) {
    const study::Ventricle& ventricle = measures.of(structure);
    // In the order of Quantity.
    const std::array amounts{study::ifLabelled(ventricle.edvMl),
                             ventricle.esvMl,
                             ventricle.svMl,
                             ventricle.efPercent,
                             ventricle.outputLPerMin,
                             study::ifLabelled(measures.massG)};
    return amounts.at(static_cast<std::size_t>(quantity));
}

}  // namespace

Patient patientOf(const work::Work& work) {
    const Subject& subject = work.stack->subject;
    Patient patient{work.sex.empty() ? subject.sex : work.sex,
                    work.ageYears ? work.ageYears : subject.ageYears};
    // An exact age would give the date of birth away.
    if (auto& age = patient.ageYears)
        age = *age < 2 ? std::floor(*age * 10) / 10 : std::floor(*age);
    return patient;
}

std::string sexName(const std::string& sex) {
    if (sex.empty()) return {};
    return sex == "F" ? "female" : sex == "M" ? "male" : "other";
}

int RangedFigure::side() const {
    if (!value) return 0;
    const double printed = parseNumber(fixed(*value, decimals)).value_or(*value);
    return printed < low ? -1 : printed > high ? 1 : 0;
}

std::string RangedFigure::rangeText() const {
    return concat(fixed(low, decimals), "–", fixed(high, decimals));
}

std::optional<RangedFigure> rangedFigure(const study::Measures& measures, const Patient& patient,
                                         Structure structure, Quantity quantity, bool indexed) {
    const auto row = std::ranges::find_if(rangeRows, [&](const RangeRow& each) {
        return each.quantity == quantity && each.indexed == indexed;
    });
    if (!hasRanges(patient) || row == rangeRows.end()) return std::nullopt;
    const Limits& limits = structure == Structure::Rv ? row->rv
                           : measures.papillary == study::Papillary::Cavity
                               ? row->lv
                               : row->lvWithPapillaryMass;
    if (std::ranges::max(limits) == 0) return std::nullopt;
    const std::size_t first = patient.sex == "M" ? 0 : 2;
    const std::optional<double> amount = amountOf(measures, structure, quantity);
    return RangedFigure{indexed ? measures.indexed(amount) : amount, limits.at(first),
                        limits.at(first + 1), quantity == Quantity::Output ? 1 : 0};
}

std::string rangesNote(const study::Measures& measures, const Patient& patient) {
    if (isChild(patient)) return "None are given, since the published ranges are those of adults.";
    if (!hasRanges(patient))
        return "None are given, since they need the patient's sex as female or male.";
    return concat(
        "Healthy adult ", patient.sex == "M" ? "men" : "women",
        " of all ages, from Kawel-Boehm et al., J Cardiovasc Magn Reson 2025;27:101853: ",
        measures.papillary == study::Papillary::Cavity
            ? "Table 3 for the LV"
            : "the Caucasian group of Table 4 for the LV",
        " and Table 9 for the RV, which count the papillary muscles as this report does.");
}

Json rangesJson(const study::Measures& measures, const Patient& patient) {
    if (!hasRanges(patient)) return {};
    Json json = Json::object({{"source", rangesNote(measures, patient)}});
    Json outside = Json::array();
    for (const StructureInfo& info : structureTable) {
        for (const RangeRow& row : rangeRows) {
            const auto figure =
                rangedFigure(measures, patient, info.structure, row.quantity, row.indexed);
            if (!figure) continue;
            json[info.key][row.field] = Json::array({figure->low, figure->high});
            if (figure->side() != 0) outside.push_back(concat(info.key, '_', row.field));
        }
    }
    json["outside"] = outside;
    return json;
}

}  // namespace myofield::report
