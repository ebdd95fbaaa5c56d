#include "core/work/cohort/manifest_row.hpp"

#include <cmath>
#include <set>

namespace myofield::cohort {
namespace {

bool meansNoValue(const std::string& cell) {
    static const std::set<std::string> words{"",    "-",    "–",   "—",    ".",   "na",
                                             "n/a", "#n/a", "nan", "none", "null"};
    return words.contains(lowerCase(cell));
}

/// The words between any of the separators.
std::vector<std::string> wordsOf(std::string text, std::string_view separators) {
    for (char& letter : text) {
        if (separators.find(letter) != std::string_view::npos) letter = ' ';
    }
    std::vector<std::string> words = split(text, ' ');
    std::erase(words, "");
    return words;
}

}  // namespace

std::string ManifestRow::text(const std::string& column) const {
    const auto place = layout_.columns.find(column);
    if (place == layout_.columns.end()) return "";
    const std::string& cell = row_.cells[place->second];
    // Windows copies a path with quotes, and ="007" keeps a spreadsheet from dropping zeros.
    const std::size_t quote = cell.starts_with('=') ? 1 : 0;
    const bool quoted = cell.size() >= quote + 2 && cell[quote] == '"' && cell.back() == '"';
    return quoted ? cell.substr(quote + 1, cell.size() - quote - 2) : cell;
}

bool ManifestRow::isBlank(const std::string& column) const {
    return meansNoValue(text(column));
}

std::string ManifestRow::required(const std::string& column) const {
    if (text(column).empty()) {
        const auto filled = std::find_if(row_.cells.begin(), row_.cells.end(),
                                         [](const std::string& cell) { return !cell.empty(); });
        fail("line ", row_.line, ": the row with '", filled->substr(0, 200), "' has no ", column,
             ": fill it in, or remove the row");
    }
    return text(column);
}

double ManifestRow::numberIn(const std::string& column, std::string digits) const {
    digits = plainForm(digits);
    // With more digits before the comma, thousands would be far beyond what any column takes.
    if (digits.size() == 5 && digits[0] != '0' && digits[1] == ',' &&
        parseNumber(digits.substr(2))) {
        refuse(column, "could have a decimal comma or a thousands separator: write ", digits[0],
               '.', digits.substr(2), " or ", digits[0], digits.substr(2));
    }
    std::replace(digits.begin(), digits.end(), ',', '.');
    const std::optional<double> value = parseNumber(digits);
    if (!value || !std::isfinite(*value)) {
        refuse(column, "is not a number: write it as digits alone, or leave the cell empty");
    }
    return *value;
}

int ManifestRow::indexIn(const std::string& column, double value) const {
    if (value != std::floor(value) || value < 0 || value > 1e9) {
        refuse(column, "needs a whole number, counted from 0, in place of ", value);
    }
    return static_cast<int>(value);
}

std::optional<double> ManifestRow::number(const std::string& column) const {
    if (meansNoValue(text(column))) return std::nullopt;
    return numberIn(column, text(column));
}

std::optional<double> ManifestRow::quantity(const std::string& column) const {
    const std::string cell = text(column);
    if (meansNoValue(cell)) return std::nullopt;
    const std::size_t end = cell.find_last_of("0123456789") + 1;
    const std::string unit = join(wordsOf(cell.substr(end), "\u00a0"), "");
    if (const std::optional<double> scale = unitScale(column, unit)) {
        return *scale * numberIn(column, cell.substr(0, end));
    }
    const double value = numberIn(column, cell);
    const std::string& heading = layout_.headings[layout_.columns.at(column)];
    if (const auto scale = knownHeading(heading).value_or(Heading()).scale) return *scale * value;
    if (column != "height_cm") return value;
    // Nobody is under 3 cm tall, but an adult's height in inches is a baby's in centimetres.
    if (value >= 48 && value <= 90) {
        refuse(column,
               "could be centimetres or inches: head the column 'height_cm' or 'height_in'");
    }
    return value < 3 ? 100 * value : value;
}

std::optional<int> ManifestRow::index(const std::string& column) const {
    const std::optional<double> value = number(column);
    if (!value) return std::nullopt;
    return indexIn(column, *value);
}

std::optional<analysis::Click> ManifestRow::click(const std::string& side) const {
    const std::optional<double> x = number(side + "_x");
    const std::optional<double> y = number(side + "_y");
    const std::optional<int> slice = index(side + "_slice");
    if (meansNoValue(text(side))) {
        if (x && y && slice) return analysis::Click{{*x, *y}, *slice};
        if (!x && !y && !slice) return std::nullopt;
        refuse(side + (!x   ? "_x"
                       : !y ? "_y"
                            : "_slice"),
               "is missing from a click: fill all of its three cells, or none");
    }
    if (x || y || slice) refuse(side, "is also given in three cells: keep one of the two");

    // Commas part the numbers, unless something else does: then they are decimal commas.
    std::vector<std::string> parts = wordsOf(text(side), ",;()[]");
    if (parts.size() != 3) parts = wordsOf(text(side), ";()[]");
    if (parts.size() != 3) {
        refuse(side, "is not X,Y,SLICE: write three numbers, such as 131.5,124,5 or 131,5 124 5");
    }
    return analysis::Click{{numberIn(side, parts[0]), numberIn(side, parts[1])},
                           indexIn(side, numberIn(side, parts[2]))};
}

}  // namespace myofield::cohort
