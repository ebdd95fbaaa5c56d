#include "core/work/cohort/analyst.hpp"

#include <algorithm>
#include <filesystem>

#include "core/base/error.hpp"
#include "core/base/printable.hpp"
#include "core/formats/files/guard.hpp"
#include "core/formats/load.hpp"
#include "core/work/cohort/choices.hpp"
#include "core/work/cohort/exams.hpp"
#include "core/work/cohort/sheet.hpp"
#include "core/work/cohort/table.hpp"
#include "core/work/project/project.hpp"

namespace myofield::cohort {
namespace {

/// The same stack, going by the study's id.
std::shared_ptr<const Stack> pseudonymous(const std::shared_ptr<const Stack>& shared,
                                          const Entry& entry) {
    // It is changed in place unless someone else holds it too, which spares copying its images.
    auto stack = shared.use_count() == 1 ? std::const_pointer_cast<Stack>(shared)
                                         : std::make_shared<Stack>(*shared);
    const Stack& original = *shared;
    stack->subject = {.patientId = entry.id,
                      .heightCm = original.subject.heightCm,
                      .weightKg = original.subject.weightKg,
                      .sex = original.subject.sex,
                      .ageYears = original.subject.ageYears};
    stack->description.clear();  // free text
    stack->date.clear();
    return stack;
}

work::Exam startingWork(const Entry& entry, const ResultsFolder& folder, const Study& study,
                        const std::string& input) {
    if (holdsPersonsWork(folder.pathOf(ResultsFolder::projectName(entry)))) {
        return pipeline::startingExam(folder.keptFolder(entry), study, input);
    }
    work::Exam exam;
    attachImages(exam, study, input);
    return exam;
}

std::map<std::string, std::string> cellsOf(const report::Report& report, const Backend& backend) {
    std::map<std::string, std::string> cells = reportCells(toJson(report));
    cells.insert({{"status", "ok"},
                  {"reason", join(report.unusable, " | ")},
                  {"backend", backend.name()},
                  {"slices", concat(report.labels.slices())},
                  {"phases", concat(report.labels.phases())}});
    return cells;
}

work::Work& workToMeasure(const Entry& entry, work::Exam& exam) {
    work::Work& work = chosenStack(exam, entry.stack.value_or(pipeline::usualStack(exam)));
    work.stack = pseudonymous(work.stack, entry);
    return work;
}

/// `work` is one of the exam's stacks.
StudyResult resultOf(const Entry& entry, const Options& options, const ResultsFolder& folder,
                     const work::Exam& exam, const work::Work& work, const Backend& backend) {
    report::Report report = report::compile(work, options.withStrain, backend);
    std::ranges::move(choiceWarnings(work), std::back_inserter(report.warnings));
    StudyResult result{{.cells = cellsOf(report, backend)}};

    // Files that an earlier run kept must not fall behind the table.
    const std::string kept = folder.keptFolder(entry);
    if (std::error_code absent; options.keep || std::filesystem::exists(kept, absent)) {
        result.files = pipeline::encodeResults(kept, report, exam, backend.threads());
        result.record.images = project::referTo(*work.stack).pixelDigest;
    }
    const std::string name = ResultsFolder::sheetName(entry);
    result.files.push_back(
        {folder.pathOf(name),
         io::encodeOverlay(name, renderSheet(entry.id, report, backend.threads()))});
    result.record.cells["sheet"] = name;
    return result;
}

StudyResult analysed(const Entry& entry, const Options& options, const ResultsFolder& folder,
                     work::Exam& exam, const Backend& backend) {
    work::Work& work = workToMeasure(entry, exam);
    importLabels(entry, work, backend.threads());
    const bool clicksChanged = applyChoices(entry, options, work);
    if (entry.labels.empty()) pipeline::label(work, clicksChanged, backend);
    if (options.model != "auto" && options.model != "none" &&
        io::fileChecksum(options.model) != options.modelDigest) {
        fail("the model's file changed during the run");
    }
    return resultOf(entry, options, folder, exam, work, backend);
}

}  // namespace

StudyResult measuredAsSaved(const Entry& entry, bool withStrain, const ResultsFolder& folder,
                            work::Exam exam, const Backend& backend) {
    const work::Work& work = workToMeasure(entry, exam);
    return resultOf(entry, {.withStrain = withStrain}, folder, exam, work, backend);
}

Analyst makeAnalyst(const Options& options, const ResultsFolder& folder, const Backend& whole,
                    int studies) {
    // Threads gain more from a study each than from sharing one, but each study takes memory.
    constexpr int mostLanes = 16;
    const int lanes = std::clamp(std::min(whole.threads(), studies), 1, mostLanes);
    const Backend backend = whole.withThreads(whole.threads() / lanes);
    const auto load = [options, &folder, backend](const Entry& entry) -> Analyst::Solve {
        const std::string input = std::filesystem::absolute(entry.input);
        const Study study = load::loadStudy(input, {}, backend.threads());
        const std::vector<Exam> exams =
            examsToSplit(entry, study, folder.pathOf(ResultsFolder::projectName(entry)));
        if (!exams.empty()) {
            return [exams] { return StudyResult{{.cells = {{"status", "ok"}}, .exams = exams}}; };
        }
        const auto exam = std::make_shared<work::Exam>(startingWork(entry, folder, study, input));
        return [=, &entry, &folder] { return analysed(entry, options, folder, *exam, backend); };
    };
    return {load, backend.name(), backend.fallbackReason(), lanes};
}

bool holdsPersonsWork(const std::string& project) {
    try {
        return project::holdsReadersWork(project) &&
               holdsMoreThanManifest(project::readProject(project));
    } catch (const Error&) {
        return true;  // a damaged or newer one may
    }
}

std::string withoutInputPaths(std::string message, const Entry& entry,
                              const ResultsFolder& folder) {
    std::vector<std::pair<std::string, std::string>> paths{
        {std::filesystem::absolute(entry.input), "the study"}};
    if (!entry.labels.empty()) {
        paths.emplace_back(std::filesystem::absolute(entry.labels), "its label file");
    }
    // The results may lie beside the studies, and one path may begin with another.
    paths.emplace_back(folder.pathOf("analyses/"), "analyses/");
    std::ranges::sort(paths, std::greater(), [](const auto& path) { return path.first.size(); });
    for (const auto& [path, words] : paths) {
        const std::string shown = printable(path);
        for (std::size_t at = 0; (at = message.find(shown, at)) != std::string::npos;) {
            message.replace(at, shown.size(), words);
            at += words.size();
        }
    }
    constexpr std::string_view needless = "the study: ";
    return message.starts_with(needless) ? message.substr(needless.size()) : message;
}

}  // namespace myofield::cohort
