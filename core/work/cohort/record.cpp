#include "core/work/cohort/record.hpp"

#include <array>

#include "core/base/error.hpp"
#include "core/base/printable.hpp"
#include "core/formats/files/guard.hpp"

namespace myofield::cohort {
namespace {

constexpr std::string_view recordMark = "myofield-record";
constexpr std::string_view cellPrefix = "cell.";
constexpr std::string_view filePrefix = "file.";

constexpr auto recordFields = std::to_array<std::pair<std::string_view, std::string Record::*>>({
    {"id", &Record::id},
    {"options", &Record::options},
    {"choices", &Record::choices},
    {"stamp", &Record::stamp},
    {"contents", &Record::contents},
    {"images", &Record::images},
});

std::string recordLine(std::string_view key, const std::string& value) {
    return concat(key, ' ', printable(value), '\n');
}

int smallNumber(const std::string& text) {
    const double value = parseNumber(text).value_or(0);
    return value >= 0 && value < 1e9 ? static_cast<int>(value) : 0;
}

}  // namespace

std::string Record::cell(const std::string& column) const {
    const auto found = cells.find(column);
    return found == cells.end() ? "" : found->second;
}

std::string encodeRecord(const Record& record) {
    std::string text = concat(recordMark, ' ', Record::currentVersion, '\n');
    for (const auto& [key, field] : recordFields) text += recordLine(key, record.*field);
    for (const auto& [name, sum] : record.files) text += recordLine(concat(filePrefix, name), sum);
    for (const auto& [column, value] : record.cells) {
        text += recordLine(concat(cellPrefix, column), value);
    }
    for (const Exam& exam : record.exams) {
        text += recordLine(
            "exam", concat(exam.stack, ',', exam.title, exam.inheritsProject ? ",inherits" : ""));
    }
    return text + recordLine("checksum", io::checksumText(text));
}

std::optional<Record> decodeRecord(const std::string& text) {
    Record record;
    std::size_t start = 0;
    for (const std::string& line : split(text, '\n')) {
        const std::size_t space = line.find(' ');
        const std::string key = line.substr(0, space);
        const std::string value = line.substr(space + 1);
        if (key == recordMark) record.version = smallNumber(value);
        if (record.version > Record::currentVersion) fail("it was written by a newer Myofield");
        if (key == "checksum" && value == io::checksumText(text.substr(0, start))) return record;
        for (const auto& [name, field] : recordFields) {
            if (key == name) record.*field = value;
        }
        if (key.starts_with(filePrefix)) record.files[key.substr(filePrefix.size())] = value;
        if (key.starts_with(cellPrefix)) record.cells[key.substr(cellPrefix.size())] = value;
        if (const auto parts = split(value, ','); key == "exam" && parts.size() > 1) {
            record.exams.push_back({smallNumber(parts[0]), parts[1], parts.size() > 2});
        }
        start += line.size() + 1;
    }
    return std::nullopt;
}

}  // namespace myofield::cohort
