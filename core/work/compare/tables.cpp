#include "core/base/text.hpp"
#include "core/work/compare/comparison.hpp"

namespace myofield::compare {
namespace {

std::string figureCell(std::optional<double> value, int decimals) {
    return value ? fixed(*value, decimals) : "";
}

std::string differenceCell(std::optional<double> value) {
    if (!value) return {};
    const std::string size = fixed(std::abs(*value), 1);
    return size == "0.0" ? size : (*value > 0 ? '+' : '-') + size;
}

Json listWithGaps(const std::vector<std::optional<double>>& values) {
    Json list = Json::array();
    for (const std::optional<double>& value : values) list.push_back(orNull(value));
    return list;
}

}  // namespace

Table changesTable(const Comparison& comparison) {
    const auto& [a, b] = comparison.sides;
    Table table{{"", "A", "B", "B - A"}};
    for (const Change& change : comparison.changes) {
        table.push_back({change.title, a.usable ? figureCell(change.a, 1) : "not usable",
                         b.usable ? figureCell(change.b, 1) : "not usable",
                         a.usable && b.usable ? differenceCell(change.difference()) : ""});
    }
    const auto phases = [](const Side& side) {
        if (side.esPhase == side.edPhase) return concat(side.edPhase + 1);
        return concat(side.edPhase + 1, ", ", side.esPhase + 1);
    };
    table.push_back({"ED and ES phases", phases(a), phases(b), ""});
    return table;
}

Table agreementTable(const Comparison& comparison) {
    if (comparison.agreements.empty()) return {};
    Table table{{"At A's phases", "Dice", "mean mm", "max mm"}};
    const int ed = comparison.sides[0].edPhase;
    const int es = comparison.sides[0].esPhase;
    for (const int phase : ed == es ? std::vector{ed} : std::vector{ed, es}) {
        const char* moment = ed == es ? "" : phase == ed ? ", ED" : ", ES";
        for (const Agreement& agreement : comparison.agreements) {
            table.push_back({concat(infoOf(agreement.label).name, moment),
                             figureCell(agreement.dice[phase], 3),
                             figureCell(agreement.meanMm[phase], 2),
                             figureCell(agreement.largestMm[phase], 2)});
        }
    }
    return table;
}

Json toJson(const Comparison& comparison) {
    Json json = Json::object(
        {{"dice", nullptr}, {"contour_distance_mm", nullptr}, {"difference", nullptr}});
    for (const Agreement& agreement : comparison.agreements) {
        const char* key = infoOf(agreement.label).key;
        json["dice"][key] = listWithGaps(agreement.dice);
        json["contour_distance_mm"][key] = Json::object(
            {{"mean", listWithGaps(agreement.meanMm)}, {"max", listWithGaps(agreement.largestMm)}});
    }
    const auto describe = [](const Side& side) {
        return Json::object(
            {{"usable", side.usable}, {"ed_phase", side.edPhase}, {"es_phase", side.esPhase}});
    };
    json["a"] = describe(comparison.sides[0]);
    json["b"] = describe(comparison.sides[1]);
    for (const Change& change : comparison.changes) {
        json["difference"][change.group][change.key] = orNull(change.difference());
        json["a"][change.group][change.key] = orNull(change.a);
        json["b"][change.group][change.key] = orNull(change.b);
    }
    json["warnings"] = comparison.warnings;
    return json;
}

}  // namespace myofield::compare
