#include "checks/timings/measurements.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/formats/csv/csv.hpp"

namespace myofield::timings {
namespace {

std::string cellText(const Json* value) {
    if (value == nullptr || value->is_null()) return {};
    if (value->is_string()) return value->get<std::string>();
    if (!value->is_number_float()) return value->dump();
    const auto number = value->get<double>();
    return std::isfinite(number) ? fmt::to_string(number) : std::string();  // 3, where JSON has 3.0
}

}  // namespace

std::optional<double> Case::speedup() const {
    if (!cpu || !gpu) return std::nullopt;
    return cpu->at("seconds").get<double>() / gpu->at("seconds").get<double>();
}

std::vector<Case> pairBackends(const std::vector<Json>& measurements) {
    std::vector<Case> cases;
    for (const Json& measurement : measurements) {
        Case added{measurement.at("name").get<std::string>(),
                   measurement.at("variant").get<std::string>(),
                   measurement.at("size").get<std::string>()};
        const auto side =
            measurement.at("backend").get<std::string>() == "gpu" ? &Case::gpu : &Case::cpu;
        const auto open = std::ranges::find_if(cases, [&](const Case& known) {
            return known.name == added.name && known.variant == added.variant &&
                   known.size == added.size && !(known.*side);
        });
        (open != cases.end() ? *open : cases.emplace_back(std::move(added))).*side = measurement;
    }
    return cases;
}

std::optional<double> pixelCount(std::string size) {
    std::erase(size, ' ');
    double count = 1;
    for (const std::string& side : split(size, 'x')) {
        const std::optional<double> length = parseNumber(side);
        if (!length || !(*length > 0)) return std::nullopt;
        count *= *length;
    }
    return count;
}

std::string measurementsCsv(const std::vector<Json>& measurements) {
    std::vector<Json> lines;
    for (Case& pair : pairBackends(measurements)) {
        if (const std::optional<double> speedup = pair.speedup(); speedup && pair.gpu) {
            (*pair.gpu)["gpu_speedup"] = *speedup;
        }
        if (pair.cpu) lines.push_back(*pair.cpu);
        if (pair.gpu) lines.push_back(*pair.gpu);
    }
    std::vector<std::string> columns{"name",    "variant", "backend", "size",
                                     "seconds", "runs",    "device",  "gpu_speedup"};
    const auto common = std::ssize(columns);
    for (const Json& line : lines) {
        for (const auto& [key, value] : line.items()) {
            if (std::ranges::count(columns, key) == 0) columns.push_back(key);
        }
    }
    std::sort(columns.begin() + common, columns.end());
    std::string text = io::csvLine(columns);
    for (const Json& line : lines) {
        std::vector<std::string> cells(columns.size());
        std::ranges::transform(columns, cells.begin(), [&](const std::string& key) {
            return cellText(memberOf(line, key));
        });
        text += io::csvLine(cells);
    }
    return text;
}

}  // namespace myofield::timings
