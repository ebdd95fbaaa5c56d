#pragma once

#include <optional>
#include <string>

// What the headings of a manifest mean.
namespace myofield::cohort {

struct Heading {
    std::string column;  ///< its name in the manual: "path", "lv_x", "height_cm"
    int rank = 0;        ///< of two headings for one column, the lower is taken
    /// What turns its unit into the column's; nothing if it names none.
    std::optional<double> scale;
};

/// With ordinary letters, digits, brackets and spaces in place of wide or no-break ones, which East
/// Asian keyboards and spreadsheets give.
std::string plainForm(const std::string& text);

/// Case, spaces and punctuation do not count: "Height (m)" is the column height_cm, times 100.
std::optional<Heading> knownHeading(const std::string& text);

/// The same factor for a unit that follows a number in a cell.
std::optional<double> unitScale(const std::string& column, const std::string& unit);

/// The column that an unknown heading is surely meant for: it is misspelt, or has a strange unit.
std::optional<std::string> misnamedColumn(const std::string& text);
/// The column that one of its words recalls, as in "weight at scan" or "trial ID".
std::optional<std::string> recalledColumn(const std::string& text);

}  // namespace myofield::cohort
