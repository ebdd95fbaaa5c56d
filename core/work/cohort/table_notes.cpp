#include "core/work/cohort/table_notes.hpp"

#include <algorithm>
#include <set>

#include "core/base/printable.hpp"
#include "core/base/text.hpp"
#include "core/formats/csv/csv.hpp"
#include "core/formats/csv/csv_reader.hpp"

namespace myofield::cohort {
namespace {

/// As it reads in the file, where it may have gained an apostrophe.
std::string asStored(const std::string& text) {
    return io::parseCsv(io::csvLine({text, "."}), ',').rows.at(0).cells.at(0);
}

/// A spreadsheet may have saved it with a byte order mark and another separator.
Table parsedTable(std::string_view text) {
    if (text.starts_with("\ufeff")) text.remove_prefix(3);
    for (const char separator : {',', ';', '\t'}) {
        Table table;
        std::size_t width = 0;
        for (io::CsvRow& row : io::parseCsv(text, separator).rows) {
            width = std::max(width, row.cells.size());
            table.push_back(std::move(row.cells));
        }
        for (std::vector<std::string>& row : table) row.resize(width);
        if (!table.empty() && std::ranges::count(table[0], "id") > 0 &&
            std::ranges::count(table[0], "status") > 0) {
            return table;
        }
    }
    return {};
}

/// A spreadsheet also turns the id 007 into 7.
std::string withoutLeadingZeros(const std::string& id) {
    if (id.find_first_not_of("0123456789") != std::string::npos) return id;
    return id.substr(std::min(id.find_first_not_of('0'), id.size()));
}

/// For each row of `table`, the place in `earlier` of the one with its id, or 0.
std::vector<std::size_t> matchingRows(const Table& earlier, const Table& table) {
    const auto column = std::ranges::find(earlier[0], "id") - earlier[0].begin();
    std::map<std::string, std::size_t> places;
    for (std::size_t i = 1; i < earlier.size(); ++i) places.emplace(earlier[i][column], i);
    std::map<std::string, int> uses;
    for (const std::vector<std::string>& row : table) ++uses[withoutLeadingZeros(row[0])];
    std::vector<std::size_t> matches;
    for (const std::vector<std::string>& row : table) {
        const std::string bare = withoutLeadingZeros(row[0]);
        const std::size_t exact = places[asStored(row[0])];
        matches.push_back(exact == 0 && uses[bare] == 1 ? places[bare] : exact);
    }
    return matches;
}

/// The headings that are no person's.
std::set<std::string> givenHeadings(const std::vector<std::string>& written,
                                    const std::vector<std::string>& earlier,
                                    const std::vector<std::string>& now) {
    // Version 0.1.0 ended at "options", so a column "reviewed" in its table is someone's own.
    const bool early = std::ranges::count(earlier, "lv_ef_low_percent") == 0;
    const auto newer = std::ranges::find(ownColumns(), "options") + 1;
    std::set<std::string> headings;
    for (const std::string& heading : written) headings.insert(asStored(heading));
    for (const std::string& heading : now) {
        if (early && std::find(newer, ownColumns().end(), heading) != ownColumns().end()) continue;
        headings.insert(asStored(heading));
    }
    return headings;
}

}  // namespace

void carryNotes(const std::string& earlierText, const std::vector<std::string>& written,
                Table& table) {
    const Table earlier = parsedTable(earlierText);
    if (earlier.empty()) return;
    const std::vector<std::size_t> matches = matchingRows(earlier, table);
    const std::set<std::string> given = givenHeadings(written, earlier[0], table[0]);
    for (std::size_t column = 0; column < earlier[0].size(); ++column) {
        const auto blank = [&](const std::vector<std::string>& row) { return row[column].empty(); };
        if (given.contains(earlier[0][column]) || std::ranges::all_of(earlier, blank)) continue;
        std::string heading = blank(earlier[0]) ? "notes" : printable(earlier[0][column]);
        while (std::ranges::count(table[0], heading) > 0) heading.insert(0, "own_");
        table[0].push_back(heading);
        for (std::size_t i = 1; i < table.size(); ++i) {
            table[i].push_back(matches[i] > 0 ? printableLines(earlier[matches[i]][column]) : "");
        }
    }
}

}  // namespace myofield::cohort
