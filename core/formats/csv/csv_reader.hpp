#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace myofield::io {

struct DecodedText {
    std::string utf8;
    bool whole = true;  ///< if not, it ends before the first bytes that the encoding does not have
};

/// `encoding` is one of iconv's names; an unknown one is a UsageError.
DecodedText decodeText(std::string bytes, const std::string& encoding);

struct CsvRow {
    int line = 0;  ///< where it starts, counted from 1
    std::vector<std::string> cells;
};

struct CsvRows {
    std::vector<CsvRow> rows;  ///< without empty lines
    /// Where a quote opens that is not properly closed. The rows end before it.
    std::optional<int> brokenLine;
};

CsvRows parseCsv(std::string_view text, char separator);

}  // namespace myofield::io
