#include "core/work/cohort/record.hpp"

#include "core/base/error.hpp"
#include "core/base/printable.hpp"
#include "core/work/cohort/names.hpp"

namespace myofield::cohort {
namespace {

constexpr std::string_view recordMark = "myofield-record";
constexpr int recordVersion = 1;
constexpr std::string_view cellPrefix = "cell.";

std::string recordLine(std::string_view key, const std::string& value) {
    return concat(key, ' ', printable(value), '\n');
}

}  // namespace

std::string Record::cell(const std::string& column) const {
    const auto found = cells.find(column);
    return found == cells.end() ? "" : found->second;
}

std::string encodeRecord(const Record& record) {
    std::string text =
        concat(recordMark, ' ', recordVersion, '\n', recordLine("id", record.id),
               recordLine("options", record.options), recordLine("inputs", record.inputs),
               recordLine("project", record.project));
    for (const auto& [column, value] : record.cells) {
        text += recordLine(concat(cellPrefix, column), value);
    }
    return text + recordLine("checksum", checksumText(text));
}

std::optional<Record> decodeRecord(const std::string& text) {
    Record record;
    std::size_t start = 0;
    for (const std::string& line : split(text, '\n')) {
        const std::size_t space = line.find(' ');
        const std::string key = line.substr(0, space);
        const std::string value = line.substr(space + 1);
        if (key == recordMark && parseNumber(value) > recordVersion) {
            fail("it was written by a newer Myofield");
        }
        if (key == "checksum" && value == checksumText(text.substr(0, start))) return record;
        if (key == "id") record.id = value;
        if (key == "options") record.options = value;
        if (key == "inputs") record.inputs = value;
        if (key == "project") record.project = value;
        if (key.starts_with(cellPrefix)) record.cells[key.substr(cellPrefix.size())] = value;
        start += line.size() + 1;
    }
    return std::nullopt;
}

}  // namespace myofield::cohort
