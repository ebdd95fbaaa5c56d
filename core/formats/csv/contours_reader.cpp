#include "core/formats/csv/contours_reader.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "core/base/error.hpp"
#include "core/base/printable.hpp"
#include "core/formats/csv/csv_reader.hpp"

namespace myofield::io {
namespace {

double numberInCell(const CsvRow& row, std::size_t column) {
    std::string cell = row.cells[column];
    std::ranges::replace(cell, ',', '.');
    const double number = parseNumber(cell).value_or(NAN);
    if (!(std::abs(number) < UINT16_MAX))
        fail("line ", row.line, ": '", printable(cell), "' is not a valid number");
    return number;
}

}  // namespace

bool looksLikeContoursCsv(std::string_view start) {
    const std::string_view line = start.substr(0, start.find('\n'));
    return line.find("structure") != std::string::npos && line.find("contour") != std::string::npos;
}

ForeignLabels readContoursCsv(std::string_view text) {
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    const bool semicolons = text.substr(0, text.find('\n')).find(';') != std::string::npos;
    const CsvRows table = parseCsv(text, semicolons ? ';' : ',');
    if (table.brokenLine) fail("line ", *table.brokenLine, ": a quote is not closed");
    if (table.rows.empty()) fail("it is empty");
    const std::vector<std::string>& titles = table.rows.front().cells;
    const auto column = [&](const char* title) -> std::size_t {
        const auto found = std::ranges::find(titles, title);
        if (found == titles.end()) fail("it has no column '", title, "'");
        return found - titles.begin();
    };
    const std::array identity{column("structure"), column("phase"), column("slice"),
                              column("contour")};
    const std::array place{column("left_mm"), column("posterior_mm"), column("superior_mm")};

    std::map<std::string, int> values;
    std::map<std::array<std::string, 4>, LabelPatch> contours;
    for (const CsvRow& row : std::span(table.rows).subspan(1)) {
        if (row.cells.size() < titles.size()) fail("line ", row.line, " is cut short");
        const std::vector<std::string>& cells = row.cells;
        LabelPatch& patch = contours[{cells[identity[0]], cells[identity[1]], cells[identity[2]],
                                      cells[identity[3]]}];
        patch.contourValue = values.emplace(cells[identity[0]], values.size() + 1).first->second;
        patch.phase = static_cast<int>(numberInCell(row, identity[1]));
        if (patch.phase < 0) fail("line ", row.line, ": phases count from 0");
        patch.contour.push_back({numberInCell(row, place[0]), numberInCell(row, place[1]),
                                 numberInCell(row, place[2])});
    }
    ForeignLabels labels{.extent = {0, 0, 0, 1}, .stackPhases = true};
    for (auto& [key, patch] : contours) {
        const int value = patch.contourValue;
        labels.extent.phases = std::max(labels.extent.phases, patch.phase + 1);
        labels.addContour(std::move(patch));
        if (labels.names.contains(value)) labels.names[value] = printable(key[0]);
    }
    return labels;
}

}  // namespace myofield::io
