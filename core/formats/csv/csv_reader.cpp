#include "core/formats/csv/csv_reader.hpp"

#include <iconv.h>

#include <cstdint>
#include <utility>

#include "core/base/error.hpp"

#include <csv.h>

namespace myofield::io {

DecodedText decodeText(std::string bytes, const std::string& encoding) {
    const iconv_t converter = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<std::intptr_t>(converter) == -1) {
        throw UsageError(concat("there is no encoding '", encoding, "'"));
    }
    DecodedText text{std::string(4 * bytes.size(), '\0')};
    char* from = bytes.data();
    char* to = text.utf8.data();
    std::size_t left = bytes.size();
    std::size_t room = text.utf8.size();
    iconv(converter, &from, &left, &to, &room);
    iconv_close(converter);
    text.utf8.resize(text.utf8.size() - room);
    text.whole = left == 0;
    return text;
}

namespace {

/// Gathers what libcsv finds, and keeps count of the lines.
class CsvCollector {
public:
    explicit CsvCollector(char separator) {
        csv_init(&parser_, 0);
        csv_set_delim(&parser_, separator);
    }
    CsvCollector(const CsvCollector&) = delete;
    CsvCollector& operator=(const CsvCollector&) = delete;
    ~CsvCollector() { csv_free(&parser_); }

    /// Takes a line without its end, and returns false if it is malformed.
    bool add(std::string_view line) {
        ++lines_;
        if (!inQuotes_) row_.line = lines_;
        // A stray quote, as in 5" or ="007", is text. But a cell that runs over several lines has
        // to be quoted well, or it would swallow the rows that follow.
        csv_set_opts(&parser_, CSV_REPALL_NL | (inQuotes_ ? CSV_STRICT : 0));
        inQuotes_ = true;
        const std::string text = concat(line, '\n');
        return csv_parse(&parser_, text.data(), text.size(), onCell, onRow, this) == text.size();
    }

    CsvRows finish() {
        if (inQuotes_) found_.brokenLine = row_.line;
        return std::move(found_);
    }

private:
    static void onCell(void* text, std::size_t size, void* data) {
        static_cast<CsvCollector*>(data)->row_.cells.emplace_back(
            std::string_view(static_cast<const char*>(text), size));
    }

    static void onRow(int, void* data) {
        auto& self = *static_cast<CsvCollector*>(data);
        if (!self.row_.cells.empty()) self.found_.rows.push_back(std::exchange(self.row_, {}));
        self.inQuotes_ = false;
    }

    csv_parser parser_{};
    CsvRows found_;
    CsvRow row_;
    int lines_ = 0;
    bool inQuotes_ = false;
};

}  // namespace

CsvRows parseCsv(std::string_view text, char separator) {
    CsvCollector collector(separator);
    while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
        if (!collector.add(line)) break;
        text.remove_prefix(line.size());
        if (text.starts_with('\r')) text.remove_prefix(1);
        if (text.starts_with('\n')) text.remove_prefix(1);
    }
    return collector.finish();
}

}  // namespace myofield::io
