#pragma once

#include "core/base/error.hpp"
#include "core/heart/analysis/analysis.hpp"
#include "core/work/cohort/manifest_layout.hpp"

namespace myofield::cohort {

/// One study's cells, by the names of their columns. An absent column reads like an empty cell.
class ManifestRow {
public:
    ManifestRow(const ManifestLayout& layout, const io::CsvRow& row) : layout_(layout), row_(row) {}

    std::string text(const std::string& column) const;
    /// Whether it is empty, or holds "NA" or the like.
    bool isBlank(const std::string& column) const;
    std::string required(const std::string& column) const;
    /// With a decimal point or comma. Nothing for "NA" and the like.
    std::optional<double> number(const std::string& column) const;
    /// The same in the column's own unit, from that of the cell or else of the heading.
    std::optional<double> quantity(const std::string& column) const;
    /// A whole number from 0 up.
    std::optional<int> index(const std::string& column) const;
    /// From the column `side`, or from its three columns side_x, side_y and side_slice.
    std::optional<analysis::Click> click(const std::string& side) const;

    template <class... Parts>
    [[noreturn]] void refuse(const std::string& column, const Parts&... why) const {
        fail("line ", row_.line, ": ", column, " '", text(column).substr(0, 200), "' ", why...);
    }

private:
    double numberIn(const std::string& column, std::string digits) const;
    int indexIn(const std::string& column, double value) const;

    const ManifestLayout& layout_;
    const io::CsvRow& row_;
};

}  // namespace myofield::cohort
