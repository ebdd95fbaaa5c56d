#include "core/work/cohort/rows.hpp"

#include <filesystem>

#include "core/base/error.hpp"
#include "core/formats/files/guard.hpp"

namespace myofield::cohort {
namespace {

/// Why the files that came with a success no longer fit it; empty if they do.
std::string outputFault(const Row& row, const Options& options, const ResultsFolder& folder) {
    const std::map<std::string, std::string>& files = row.record.files;
    for (const auto& [name, checksum] : files) {
        const bool wanted = options.keep || name == ResultsFolder::sheetName(row.entry);
        if (std::error_code absent;
            wanted && !std::filesystem::exists(folder.pathOf(name), absent)) {
            return name + " is gone";
        }
    }
    if (row.project.empty()) return options.keep ? "its project was not kept" : "";
    const auto written = files.find(ResultsFolder::projectName(row.entry));
    return written == files.end() || written->second != row.project ? "its project was edited" : "";
}

std::pair<Row::State, std::string> stateOf(const Row& row, const Options& options,
                                           const ResultsFolder& folder) {
    using enum Row::State;
    const Record& record = row.record;
    const std::string wanted = optionsText(options);
    const bool recorded = record.id == row.entry.id;
    if (recorded && record.version < Record::currentVersion) {
        return {Outdated, "an earlier version of Myofield analysed it"};
    }
    if (recorded && record.options != wanted && !record.failed()) {
        return {OtherOptions,
                concat("it was analysed with ", differingOptions(record.options, wanted), ", not ",
                       differingOptions(wanted, record.options))};
    }
    if (folder.unfinishedSince(row.entry)) return {Unfinished, "it is not finished"};
    if (!recorded || record.options != wanted) return {Untouched, "it has not been analysed"};
    if (record.choices != choicesText(row.entry)) return {Outdated, "its choices have changed"};
    if (record.stamp != row.stamp &&
        (record.failed() || record.contents != contentsChecksum(row.entry))) {
        return {Outdated, "its files have changed"};
    }
    if (record.failed()) return {Failed, ""};
    const std::string fault = record.exams.empty() ? outputFault(row, options, folder) : "";
    return {fault.empty() ? Analysed : Outdated, fault};
}

Entry entryOfExam(Entry entry, const Exam& exam) {
    if (exam.inheritsProject) entry.keptName = entry.name;
    entry.id += ' ' + exam.title;
    entry.name += '~' + join(split(exam.title, ' '), "");  // no other name has these after a tilde
    entry.stack = exam.stack;
    return entry;
}

}  // namespace

std::vector<Row> rowsOf(const Entry& entry, const Options& options, const ResultsFolder& folder,
                        bool restamp) {
    const std::string stamp = fileStamp(entry);
    const auto rowOf = [&](const Entry& study) {
        Row row{.entry = study,
                .record = folder.record(study).value_or(Record()),
                .stamp = stamp,
                .project = io::fileChecksum(folder.pathOf(ResultsFolder::projectName(study)))};
        std::tie(row.state, row.why) = stateOf(row, options, folder);
        if (restamp && row.state == Row::State::Analysed && row.record.stamp != stamp) {
            row.record.stamp = stamp;
            folder.rewrite(study, row.record);
        }
        return row;
    };
    const Row whole = rowOf(entry);
    if (whole.state != Row::State::Analysed || whole.record.exams.empty()) return {whole};
    std::vector<Row> rows;
    rows.reserve(whole.record.exams.size());
    for (const Exam& exam : whole.record.exams) rows.push_back(rowOf(entryOfExam(entry, exam)));
    return rows;
}

}  // namespace myofield::cohort
