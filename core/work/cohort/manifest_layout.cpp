#include "core/work/cohort/manifest_layout.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "core/base/error.hpp"

namespace myofield::cohort {
namespace {

constexpr std::size_t mostTitleRows = 50;
constexpr std::size_t mostColumns = 2000;

/// With what cannot be seen in a spreadsheet gone from both ends.
std::string trimmedCell(std::string_view cell) {
    constexpr std::array<std::string_view, 10> blanks{
        "\u200e", "\u200f", " ", "\t", "\n", "\u00a0", "\u200b", "\u3000", "\ufeff", "\x1a"};
    for (std::size_t before = 0; before != cell.size();) {
        before = cell.size();
        for (const std::string_view blank : blanks) {
            if (cell.starts_with(blank)) cell.remove_prefix(blank.size());
            if (cell.ends_with(blank)) cell.remove_suffix(blank.size());
        }
    }
    return std::string(cell);
}

/// The rows that hold something, each without its empty cells at the end.
io::CsvRows filledRows(const std::string& text, char separator) {
    io::CsvRows parsed = io::parseCsv(text, separator);
    for (io::CsvRow& row : parsed.rows) {
        for (std::string& cell : row.cells) cell = trimmedCell(cell);
        while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    }
    std::erase_if(parsed.rows, [](const io::CsvRow& row) { return row.cells.empty(); });
    return parsed;
}

/// For each column that the row names, the places of the headings that fit it best.
std::map<std::string, std::vector<std::size_t>> placesIn(const io::CsvRow& header) {
    std::map<std::string, std::vector<std::size_t>> places;
    std::map<std::string, int> bestRanks;
    for (std::size_t i = 0; i < std::min(header.cells.size(), mostColumns); ++i) {
        const std::optional<Heading> heading = knownHeading(header.cells[i]);
        if (!heading) continue;
        int& best = bestRanks.emplace(heading->column, heading->rank).first->second;
        if (heading->rank < best) places[heading->column].clear();
        best = std::min(best, heading->rank);
        if (heading->rank == best) places[heading->column].push_back(i);
    }
    return places;
}

/// The text as one separator splits it, and the row that is then most like a header.
struct Splitting {
    io::CsvRows parsed;
    std::size_t header = 0;
    /// Known headings, then all headings, then whether every row fits them. All 0 without a header.
    std::array<std::size_t, 3> merit{};
};

Splitting splitBy(const std::string& text, char separator) {
    Splitting split{filledRows(text, separator)};
    const std::vector<io::CsvRow>& rows = split.parsed.rows;
    for (std::size_t i = 0; i < std::min(rows.size(), mostTitleRows + 1); ++i) {
        const auto places = placesIn(rows[i]);
        const std::size_t known = places.size();
        if (!places.contains("path") || known <= split.merit[0]) continue;
        const std::size_t width = rows[i].cells.size();
        const bool fits =
            std::all_of(rows.begin() + static_cast<std::ptrdiff_t>(i), rows.end(),
                        [&](const io::CsvRow& row) { return row.cells.size() <= width; });
        split.header = i;
        split.merit = {known, width, fits ? 1U : 0U};
    }
    return split;
}

Splitting bestSplitting(const std::string& text) {
    // Excel's own hint, which it may quote.
    const std::string start = lowerCase(text.substr(text.starts_with('"') ? 1 : 0, 5));
    if (start.size() == 5 && start.starts_with("sep=")) return splitBy(text, start.back());
    Splitting best = splitBy(text, '\t');
    for (const char separator : {';', ',', '|'}) {
        Splitting other = splitBy(text, separator);
        if (other.merit > best.merit) best = std::move(other);
    }
    return best;
}

void findColumns(const io::CsvRow& header, ManifestLayout& layout) {
    if (header.cells.size() > mostColumns) {
        fail("line ", header.line, ": it has more than ", mostColumns, " columns");
    }
    layout.headings = header.cells;
    for (const auto& [column, places] : placesIn(header)) {
        if (places.size() > 1) {
            fail("line ", header.line, ": both '", header.cells[places[0]], "' and '",
                 header.cells[places[1]], "' could be the ", column,
                 ": give the right column, and no other, the heading '", column, "'");
        }
        layout.columns[column] = places.front();
    }
}

bool couldHoldIds(const ManifestLayout& layout, std::size_t place) {
    std::set<std::string> seen{""};
    return std::ranges::all_of(
        layout.rows, [&](const io::CsvRow& row) { return seen.insert(row.cells[place]).second; });
}

/// A heading that is not understood would leave a default in force unnoticed, or make ids of
/// folder names, which are often the patients'.
void nameUnclearHeadings(int line, ManifestLayout& layout) {
    const auto lacks = [&](const std::optional<std::string>& column) {
        return column && !layout.columns.contains(*column) ? *column : "";
    };
    for (std::size_t place = 0; place < layout.headings.size(); ++place) {
        const std::string heading = layout.headings[place].substr(0, 200);
        if (knownHeading(heading)) continue;
        const std::string misnamed = lacks(misnamedColumn(heading));
        const std::string recalled = lacks(recalledColumn(heading));
        if (misnamed == "id" || (recalled == "id" && couldHoldIds(layout, place))) {
            fail("line ", line, ": the heading '", heading,
                 "' is unclear: make it 'id' if it names ",
                 "the studies, or add an empty column 'id' to name them after their paths");
        }
        if (!misnamed.empty()) {
            fail("line ", line, ": the heading '", heading, "' is unclear: make it '", misnamed,
                 "' and give the values to match, or name it otherwise to have it only copied");
        }
        if (recalled.empty() || recalled == "id") continue;
        layout.warnings.push_back(concat("the column '", heading, "' is only copied: head it '",
                                         recalled, "' if the analysis is to use it"));
    }
}

}  // namespace

ManifestLayout layOutManifest(const std::string& text,
                              const std::function<bool(const std::string&)>& namesStudy) {
    Splitting split = bestSplitting(text);
    std::vector<io::CsvRow>& rows = split.parsed.rows;
    if (const std::optional<int> line = split.parsed.brokenLine) {
        fail("line ", *line, ": a quote opens here and is not properly closed: remove or close it");
    }
    if (rows.empty()) fail("it is empty");
    if (split.merit[0] == 0) {
        if (rows[0].cells.size() > 1 || !namesStudy(rows[0].cells[0])) {
            fail("line ", rows[0].line, ": '", join(rows[0].cells, " ").substr(0, 100),
                 "' is no header, and none follows: give the studies' column the heading 'path'");
        }
        rows.insert(rows.begin(), {0, {"path"}});
    }

    ManifestLayout layout;
    findColumns(rows[split.header], layout);
    const std::size_t width = layout.headings.size();
    for (std::size_t i = split.header + 1; i < rows.size(); ++i) {
        io::CsvRow& row = rows[i];
        if (row.cells == layout.headings) continue;  // where two manifests were joined
        const bool remark =
            row.cells.size() == 1 && (row.cells[0].starts_with("# ") || row.cells[0] == "```");
        if (remark) continue;
        if (row.cells.size() > width) {
            fail("line ", row.line, ": '", row.cells.back(), "' lies beyond the last heading: ",
                 "give its column one, or put quotes round a value that holds the separator");
        }
        row.cells.resize(width);
        layout.rows.push_back(std::move(row));
    }
    if (layout.rows.empty()) fail("it lists no study below its header");
    nameUnclearHeadings(rows[split.header].line, layout);
    return layout;
}

}  // namespace myofield::cohort
