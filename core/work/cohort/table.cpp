#include "core/work/cohort/table.hpp"

#include <cmath>
#include <set>

#include "core/base/text.hpp"
#include "core/heart/longaxis/function.hpp"

namespace myofield::cohort {
namespace {

constexpr int ahaSegments = 16;

/// A number of report.json.
struct ReportColumn {
    std::string name;
    Json::json_pointer place;
    int decimals = 2;
    bool figure = true;  ///< measured from the labels, and so withheld if they are not usable
};

ReportColumn ventricleColumn(const char* side, const char* field) {
    return {concat(side, '_', field), Json::json_pointer(concat('/', side, '/', field))};
}

ReportColumn settingColumn(const char* field, int decimals) {
    return {field, Json::json_pointer(concat('/', field)), decimals, false};
}

const std::vector<ReportColumn>& mainColumns() {
    static const std::vector<ReportColumn> columns{
        ventricleColumn("lv", "edv_ml"),
        ventricleColumn("lv", "esv_ml"),
        ventricleColumn("lv", "sv_ml"),
        ventricleColumn("lv", "ef_percent"),
        ventricleColumn("lv", "mass_g"),
        ventricleColumn("rv", "edv_ml"),
        ventricleColumn("rv", "esv_ml"),
        ventricleColumn("rv", "sv_ml"),
        ventricleColumn("rv", "ef_percent"),
        {"gcs_percent", Json::json_pointer("/strain/gcs_percent")},
        {"grs_percent", Json::json_pointer("/strain/grs_percent")},
        ventricleColumn("lv", "output_l_min"),
        ventricleColumn("rv", "output_l_min"),
        ventricleColumn("lv", "edv_ml_m2"),
        ventricleColumn("lv", "esv_ml_m2"),
        ventricleColumn("lv", "sv_ml_m2"),
        ventricleColumn("lv", "mass_g_m2"),
        ventricleColumn("lv", "output_l_min_m2"),
        ventricleColumn("rv", "edv_ml_m2"),
        ventricleColumn("rv", "esv_ml_m2"),
        ventricleColumn("rv", "sv_ml_m2"),
        ventricleColumn("rv", "output_l_min_m2"),
        settingColumn("height_cm", 1),
        settingColumn("weight_kg", 1),
        settingColumn("bsa_m2", 2),
        settingColumn("heart_rate_bpm", 1),
        settingColumn("ed_phase", 0),
        settingColumn("es_phase", 0),
        settingColumn("base_slice", 0),
        settingColumn("apex_slice", 0),
        settingColumn("corrected_frames", 0)};
    return columns;
}

std::string segmentColumn(int segment, const char* measure) {
    return concat("aha", segment, '_', measure);
}

/// The EF intervals, the peak rates, further figures of strain, and the segments' wall thickness.
const std::vector<ReportColumn>& detailColumns() {
    static const std::vector<ReportColumn> columns = [] {
        std::vector<ReportColumn> all;
        for (const char* side : {"lv", "rv"}) {
            const Json::json_pointer interval(concat('/', side, "/ef_interval"));
            all.push_back({concat(side, "_ef_low_percent"), interval / 0});
            all.push_back({concat(side, "_ef_high_percent"), interval / 1});
        }
        for (const char* field :
             {"gcs_time_to_peak_ms", "gcs_systolic_rate_per_s", "gcs_diastolic_rate_per_s",
              "grs_systolic_rate_per_s", "grs_diastolic_rate_per_s", "rv_free_wall_percent",
              "twist_degrees", "torsion_degrees_per_cm", "tracked_percent"}) {
            all.push_back({field, Json::json_pointer(concat("/strain/", field))});
        }
        for (const char* side : {"lv", "rv"}) {
            all.push_back(ventricleColumn(side, "peak_ejection_ml_s"));
            all.push_back(ventricleColumn(side, "peak_filling_ml_s"));
        }
        all.push_back(settingColumn("rv_base_slice", 0));
        for (const longaxis::FigureInfo& info : longaxis::figureTable)
            all.push_back({info.key, Json::json_pointer("/long_axis") / info.key});
        for (const auto& [name, values] : {std::pair{"ed_thickness_mm", "/wall_thickness_mm/ed"},
                                           {"es_thickness_mm", "/wall_thickness_mm/es"},
                                           {"thickening_percent", "/wall_thickening_percent"}}) {
            for (int segment = 1; segment <= ahaSegments; ++segment) {
                all.push_back(
                    {segmentColumn(segment, name), Json::json_pointer(values) / (segment - 1)});
            }
        }
        return all;
    }();
    return columns;
}

constexpr std::array segmentStrains{"circumferential_percent", "radial_percent"};

std::optional<double> numberAt(const Json& json, const Json::json_pointer& place) {
    if (!json.contains(place) || !json.at(place).is_number()) return std::nullopt;
    const double value = json.at(place).get<double>();
    return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

/// Each reason once, with the number of frames that have it.
void addFlagCells(const Json& flags, std::map<std::string, std::string>& cells) {
    using Frames = std::set<std::pair<int, int>>;
    Frames flagged;
    std::map<std::string, Frames> byReason;
    for (const Json& flag : flags) {
        const std::pair frame(flag.at("slice").get<int>(), flag.at("phase").get<int>());
        flagged.insert(frame);
        for (const Json& reason : flag.at("reasons")) {
            byReason[reason.get<std::string>()].insert(frame);
        }
    }
    std::vector<std::string> parts;
    parts.reserve(byReason.size());
    for (const auto& [why, frames] : byReason)
        parts.push_back(concat(why, " (", frames.size(), ")"));
    cells["flagged_frames"] = concat(flagged.size());
    cells["flags"] = join(parts, " | ");
}

void addSegmentStrains(const Json& report, std::map<std::string, std::string>& cells) {
    if (report.at("strain").is_null()) return;
    for (const Json& segment : report.at("strain").at("segments")) {
        for (const char* strain : segmentStrains) {
            if (const auto value = numberAt(segment, Json::json_pointer() / strain)) {
                cells[segmentColumn(segment.at("segment").get<int>(), strain)] = fixed(*value, 2);
            }
        }
    }
}

}  // namespace

std::map<std::string, std::string> reportCells(const Json& report) {
    const bool usable = report.value("usable", true);
    std::map<std::string, std::string> cells{
        {"usable", usable ? "true" : "false"},
        {"reviewed", report.value("reviewed", false) ? "true" : "false"},
        {"model", report.value("model", "")},
        {"warnings", join(report.at("warnings").get<std::vector<std::string>>(), " | ")}};
    addFlagCells(report.at("flags"), cells);
    for (const auto* columns : {&mainColumns(), &detailColumns()}) {
        for (const ReportColumn& column : *columns) {
            const std::optional<double> value = numberAt(report, column.place);
            if (value && (usable || !column.figure)) {
                cells[column.name] = fixed(*value, column.decimals);
            }
        }
    }
    if (usable) addSegmentStrains(report, cells);
    // Nothing is known of an unusable study's EF, so its interval is the whole scale.
    const Json::json_pointer interval("/lv/ef_interval");
    const std::optional<double> low = usable ? numberAt(report, interval / 0) : 0;
    const std::optional<double> high = usable ? numberAt(report, interval / 1) : 100;
    if (low && high) cells["doubt"] = fixed(*high - *low, 2);
    return cells;
}

const std::vector<std::string>& ownColumns() {
    // New columns go after "options", so that those of earlier versions keep their places.
    static const std::vector<std::string> columns = [] {
        std::vector<std::string> names{"id", "status", "reason"};
        for (const ReportColumn& column : mainColumns()) names.push_back(column.name);
        names.insert(names.end(),
                     {"slices", "phases", "flagged_frames", "flags", "warnings", "sheet", "backend",
                      "options", "usable", "reviewed", "doubt", "model"});
        for (const ReportColumn& column : detailColumns()) names.push_back(column.name);
        for (const char* strain : segmentStrains) {
            for (int segment = 1; segment <= ahaSegments; ++segment) {
                names.push_back(segmentColumn(segment, strain));
            }
        }
        return names;
    }();
    return columns;
}

std::vector<std::string> tableHeadings(const Cohort& cohort) {
    std::vector<std::string> headings = ownColumns();
    std::set<std::string> taken(headings.begin(), headings.end());
    for (std::string heading : cohort.extraColumns) {
        while (!taken.insert(lowerCase(heading)).second) heading.insert(0, "manifest_");
        headings.push_back(heading);
    }
    return headings;
}

std::vector<std::string> tableRow(const Entry& entry, const Record& record) {
    std::vector<std::string> cells;
    cells.reserve(ownColumns().size() + entry.extras.size());
    for (const std::string& column : ownColumns()) {
        cells.push_back(column == "id"        ? entry.id
                        : column == "options" ? record.options
                                              : record.cell(column));
    }
    cells.insert(cells.end(), entry.extras.begin(), entry.extras.end());
    return cells;
}

}  // namespace myofield::cohort
