#include "core/work/cohort/table_files.hpp"

#include <algorithm>
#include <filesystem>

#include "core/formats/csv/csv.hpp"
#include "core/formats/files/guard.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/files/output.hpp"
#include "core/work/cohort/table_notes.hpp"

namespace myofield::cohort {
namespace {

/// The checksum of each table as it was written, the columns that were not a person's, and the
/// names of the studies that had a result.
constexpr const char* ledgerName = "records/tables.json";

/// Changes the tables of a folder, while the other shards wait.
class TableWriter {
public:
    TableWriter(const ResultsFolder& folder, std::vector<std::string>& warnings)
        : folder_(folder), lock_(folder.lockTables()), warnings_(warnings) {
        try {
            const Json ledger = parseJson(io::readFile(folder.pathOf(ledgerName)));
            ledger.at("checksums").get_to(checksums_);
            ledger.at("columns").get_to(columns);
            studies = ledger.value("studies", studies);
        } catch (const std::exception&) {
            checksums_.clear();  // without a ledger, any table may be a person's
        }
    }

    bool has(const char* name) const {
        std::error_code absent;
        return std::filesystem::exists(folder_.pathOf(name), absent);
    }
    std::string read(const char* name) const { return io::readFile(folder_.pathOf(name)); }

    /// No text removes the table.
    void put(const char* name, const std::optional<std::string>& text) {
        const std::string path = folder_.pathOf(name);
        const std::string ledger = folder_.pathOf(ledgerName);
        io::OutputGuard guard({.writer = "batch", .setAsideAnywhere = true, .updated = {ledger}});
        guard.expect(path, checksums_[name]);
        checksums_[name] = text ? io::checksumText(*text) : "";
        {
            io::OutputSet table(guard);
            text ? table.add(path, *text) : table.remove(path);
            table.commit();
        }
        io::OutputSet note(guard);
        note.add(ledger,
                 jsonText({{"checksums", checksums_}, {"columns", columns}, {"studies", studies}}) +
                     '\n');
        note.commit();
        warnings_.insert(warnings_.end(), guard.warnings.begin(), guard.warnings.end());
    }

    void putRows(const char* name, const Table& table) {
        std::string text;
        for (const std::vector<std::string>& row : table) text += io::csvLine(row);
        put(name, text);
    }

    void retire() {
        if (!has(wholeTableName)) return;
        put(previousTableName, read(wholeTableName));
        put(wholeTableName, std::nullopt);
    }

    std::vector<std::string> columns;
    std::vector<std::string> studies;

private:
    const ResultsFolder& folder_;
    std::shared_ptr<void> lock_;
    std::vector<std::string>& warnings_;
    std::map<std::string, std::string> checksums_;
};

}  // namespace

void retireTable(const ResultsFolder& folder, std::vector<std::string>& warnings) {
    TableWriter(folder, warnings).retire();
}

std::string writeTable(const ResultsFolder& folder, Table table, std::vector<std::string> studies,
                       std::vector<std::string>& warnings) {
    const bool whole = studies.size() + 1 == table.size();
    TableWriter writer(folder, warnings);
    const std::vector<std::string> columns = table.front();
    for (const char* latest : {wholeTableName, partialTableName, previousTableName}) {
        if (!writer.has(latest)) continue;
        carryNotes(writer.read(latest), writer.columns, table);
        break;
    }
    if (!whole) writer.retire();
    writer.columns = columns;
    writer.studies = std::move(studies);
    const char* name = whole ? wholeTableName : partialTableName;
    writer.putRows(name, table);
    if (whole && writer.has(partialTableName)) writer.put(partialTableName, std::nullopt);
    return folder.pathOf(name);
}

std::vector<std::string> studiesInTable(const ResultsFolder& folder) {
    try {
        return parseJson(io::readFile(folder.pathOf(ledgerName))).at("studies");
    } catch (const std::exception&) {
        return {};
    }
}

bool refreshTable(const ResultsFolder& folder, std::vector<std::string>& warnings) {
    TableWriter writer(folder, warnings);
    if (!writer.has(wholeTableName)) return false;
    Table table{ownColumns()};
    for (const std::string& name : writer.studies) {
        const std::optional<Record> record = folder.record({.name = name});
        if (!record) return false;
        table.push_back(tableRow({.id = record->id}, *record));
    }
    // The manifest is not at hand, so its columns are carried over like a person's.
    carryNotes(writer.read(wholeTableName), ownColumns(), table);
    writer.putRows(wholeTableName, table);
    return true;
}

}  // namespace myofield::cohort
