#include "core/work/cohort/table.hpp"

#include <array>
#include <cmath>
#include <set>

#include "core/base/text.hpp"
#include "core/formats/csv/csv.hpp"

namespace myofield::cohort {
namespace {

/// A field of report.json. Those of "lv" and "rv" have that in front of their column's name.
struct ReportColumn {
    std::string_view group;
    std::string_view field;
    int decimals = 2;

    std::string name() const {
        return group == "lv" || group == "rv" ? concat(group, '_', field) : std::string(field);
    }
};

constexpr auto reportColumns = std::to_array<ReportColumn>({
    {"lv", "edv_ml"},
    {"lv", "esv_ml"},
    {"lv", "sv_ml"},
    {"lv", "ef_percent"},
    {"lv", "mass_g"},
    {"rv", "edv_ml"},
    {"rv", "esv_ml"},
    {"rv", "sv_ml"},
    {"rv", "ef_percent"},
    {"strain", "gcs_percent"},
    {"strain", "grs_percent"},
    {"lv", "output_l_min"},
    {"rv", "output_l_min"},
    {"lv", "edv_ml_m2"},
    {"lv", "esv_ml_m2"},
    {"lv", "sv_ml_m2"},
    {"lv", "mass_g_m2"},
    {"lv", "output_l_min_m2"},
    {"rv", "edv_ml_m2"},
    {"rv", "esv_ml_m2"},
    {"rv", "sv_ml_m2"},
    {"rv", "output_l_min_m2"},
    {"", "height_cm", 1},
    {"", "weight_kg", 1},
    {"", "bsa_m2"},
    {"", "heart_rate_bpm", 1},
    {"", "ed_phase", 0},
    {"", "es_phase", 0},
    {"", "base_slice", 0},
    {"", "apex_slice", 0},
    {"", "corrected_frames", 0},
});

const std::vector<std::string>& ownColumns() {
    static const std::vector<std::string> columns = [] {
        std::vector<std::string> names{"id", "status", "reason"};
        for (const ReportColumn& column : reportColumns) names.push_back(column.name());
        names.insert(names.end(), {"slices", "phases", "flagged_frames", "flags", "warnings",
                                   "sheet", "backend", "options"});
        return names;
    }();
    return columns;
}

/// Each reason once, with the number of frames that have it.
std::string flagSummary(const std::vector<analysis::Doubt>& doubts) {
    std::map<std::string, int> frames;
    for (const analysis::Doubt& doubt : doubts) {
        for (const std::string& reason : doubt.reasons) ++frames[reason];
    }
    std::vector<std::string> parts;
    parts.reserve(frames.size());
    for (const auto& [reason, count] : frames) parts.push_back(concat(reason, " (", count, ")"));
    return join(parts, " | ");
}

}  // namespace

std::map<std::string, std::string> reportCells(const report::Report& report) {
    std::map<std::string, std::string> cells{{"slices", concat(report.labels.slices())},
                                             {"phases", concat(report.labels.phases())},
                                             {"flagged_frames", concat(report.doubts.size())},
                                             {"flags", flagSummary(report.doubts)},
                                             {"warnings", join(report.warnings, " | ")}};
    const Json json = toJson(report);
    for (const ReportColumn& column : reportColumns) {
        const Json& group = column.group.empty() ? json : json.at(column.group);
        if (group.is_null()) continue;
        const Json& value = group.at(column.field);
        if (value.is_number() && std::isfinite(value.get<double>())) {
            cells[column.name()] = fixed(value.get<double>(), column.decimals);
        }
    }
    return cells;
}

std::string tableHeader(const Cohort& cohort) {
    std::vector<std::string> headings = ownColumns();
    std::set<std::string> taken(headings.begin(), headings.end());
    for (std::string heading : cohort.extraColumns) {
        while (!taken.insert(lowerCase(heading)).second) heading.insert(0, "manifest_");
        headings.push_back(heading);
    }
    return io::csvLine(headings);
}

std::string tableRow(const Entry& entry, const Record& record) {
    std::vector<std::string> cells;
    cells.reserve(ownColumns().size() + entry.extras.size());
    for (const std::string& column : ownColumns()) {
        cells.push_back(column == "id"        ? entry.id
                        : column == "options" ? record.options
                                              : record.cell(column));
    }
    cells.insert(cells.end(), entry.extras.begin(), entry.extras.end());
    return io::csvLine(cells);
}

}  // namespace myofield::cohort
