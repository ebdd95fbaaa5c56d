#include "core/work/cohort/worklist.hpp"

#include <algorithm>
#include <filesystem>

#include "core/base/error.hpp"
#include "core/formats/files/guard.hpp"
#include "core/work/cohort/analyst.hpp"
#include "core/work/cohort/table_files.hpp"
#include "core/work/project/project.hpp"

namespace myofield::cohort {
namespace {

namespace fs = std::filesystem;

struct RecordedStudy {
    Entry entry;  ///< as far as the record tells it
    Record record;
};

std::vector<RecordedStudy> recordedStudies(const ResultsFolder& folder) {
    std::vector<RecordedStudy> studies;
    for (const std::string& name : studiesInTable(folder)) {
        const std::optional<Record> record = folder.record({.name = name});
        if (!record) continue;
        Entry entry{.id = record->id, .name = name};
        for (const auto& [file, checksum] : record->files) {
            if (file.ends_with(".myofield"))
                entry.keptName = fs::path(file).parent_path().filename();
        }
        const std::vector<std::string> first = split(split(record->choices, ',').front(), ' ');
        if (first.front() == "stack")
            entry.stack = static_cast<int>(parseNumber(first.back()).value_or(0));
        studies.push_back({entry, *record});
    }
    return studies;
}

}  // namespace

std::optional<std::string> resultsAt(const std::string& path) {
    const fs::path name = fs::path(path).filename();
    const std::string folder = name == wholeTableName || name == partialTableName
                                   ? fs::absolute(path).parent_path().string()
                                   : path;
    return holdsResults(folder) ? std::optional(folder) : std::nullopt;
}

std::optional<std::string> resultsKeeping(const std::string& project) {
    const fs::path path = fs::absolute(project).lexically_normal();
    const fs::path analyses = path.parent_path().parent_path();
    if (path.filename() != pipeline::resultFiles[pipeline::Work] ||
        analyses.filename() != "analyses") {
        return std::nullopt;
    }
    return resultsAt(analyses.parent_path());
}

std::vector<WorklistItem> readWorklist(const std::string& results) {
    const ResultsFolder folder(results);
    std::vector<WorklistItem> items;
    for (const auto& [entry, record] : recordedStudies(folder)) {
        const std::string project = folder.pathOf(ResultsFolder::projectName(entry));
        std::error_code absent;
        items.push_back({record, !record.failed() && fs::exists(project, absent) ? project : ""});
    }
    if (items.empty()) {
        fail(results, ": its batch has not ended, or is an earlier version's: run it with --keep");
    }
    std::ranges::stable_sort(items, std::greater(), [](const WorklistItem& item) {
        const auto number = [&](const char* column) {
            return parseNumber(item.record.cell(column)).value_or(0);
        };
        return std::tuple(!item.record.failed(), !item.reviewed(), number("doubt"),
                          number("flagged_frames"));
    });
    return items;
}

std::vector<std::string> updateResults(const std::string& project, const Study& study,
                                       const Backend& backend) {
    const std::optional<std::string> results = resultsKeeping(project);
    if (!results) fail("no batch keeps this project");
    ResultsFolder folder(*results);
    const std::vector<RecordedStudy> studies = recordedStudies(folder);
    const auto found = std::ranges::find_if(studies, [&](const RecordedStudy& each) {
        std::error_code absent;
        return fs::equivalent(folder.pathOf(ResultsFolder::projectName(each.entry)), project,
                              absent);
    });
    if (found == studies.end() || found->record.failed()) fail("it has no figures of this study");
    const Entry& entry = found->entry;
    const Record& record = found->record;
    const std::optional<bool> withStrain = strainIn(record.options);
    if (!withStrain) fail("another version of Myofield wrote it");

    // Taken first, so that a save which comes meanwhile leaves the record out of date.
    const std::string checksum = io::fileChecksum(project);
    work::Exam exam = project::readProject(project);
    attachImages(exam, study, "");
    if (std::ranges::none_of(exam.stacks, [&](const work::Work& work) {
            return work.stack && work.images.pixelDigest == record.images;
        })) {
        fail("this project is of other images than the row's");
    }
    StudyResult result = measuredAsSaved(entry, *withStrain, folder, std::move(exam), backend);
    std::erase_if(result.files, [](const auto& file) { return file.path.ends_with(".myofield"); });
    Record renewed = record;
    renewed.cells = std::move(result.record.cells);
    renewed.files = {{ResultsFolder::projectName(entry), checksum}};
    result.record = std::move(renewed);

    folder.claim({});
    if (const auto now = folder.record(entry); !now || encodeRecord(*now) != encodeRecord(record))
        fail("a batch has changed this study's results meanwhile");
    std::vector<std::string> warnings = folder.finish(entry, result, checksum);
    if (!refreshTable(folder, warnings)) fail("it is not whole");
    return warnings;
}

}  // namespace myofield::cohort
