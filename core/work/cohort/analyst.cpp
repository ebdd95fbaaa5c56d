#include "core/work/cohort/analyst.hpp"

#include <unistd.h>

#include "core/base/error.hpp"
#include "core/base/printable.hpp"
#include "core/formats/load.hpp"
#include "core/work/cohort/names.hpp"
#include "core/work/cohort/sheet.hpp"
#include "core/work/cohort/table.hpp"
#include "core/work/project/project.hpp"

namespace myofield::cohort {
namespace {

/// A reader's choices in the project stand, unless the manifest or a flag makes its own.
void applyChoices(const Entry& entry, const Options& options, work::Work& work) {
    const auto take = [](auto& stored, const auto& given) {
        if (given) stored = given;
    };
    take(work.lv, entry.lv);
    take(work.rv, entry.rv);
    study::Settings& settings = work.settings;
    take(settings.edPhase, entry.settings.edPhase);
    take(settings.esPhase, entry.settings.esPhase);
    take(settings.baseSlice, entry.settings.baseSlice);
    take(settings.apexSlice, entry.settings.apexSlice);
    take(settings.heightCm, entry.settings.heightCm);
    take(settings.weightKg, entry.settings.weightKg);
    take(settings.heartRateBpm, entry.settings.heartRateBpm);
    if (options.papillary != study::Papillary::Cavity) settings.papillary = options.papillary;
    if (!work.madeBy.empty()) return;  // it is measured as it was saved
    work.parameters["analysis"] = options.analysis.toJson();
    work.model = options.model;
}

/// A copy that goes by the study's id.
std::shared_ptr<const Stack> pseudonymous(const Stack& original, const Entry& entry) {
    auto stack = std::make_shared<Stack>(original);
    stack->subject = {.patientId = entry.id,
                      .heightCm = original.subject.heightCm,
                      .weightKg = original.subject.weightKg};
    stack->description.clear();  // free text
    return stack;
}

StudyResult resultOf(const Entry& entry, const Options& options, const ResultsFolder& folder,
                     work::Exam& exam, const Backend& backend) {
    work::Work& work = chosenStack(exam, entry.stack.value_or(0));
    pipeline::label(work, false, backend);
    report::Report report = report::compile(work, options.withStrain, backend);
    if (work.settings.papillary != options.papillary) {
        report.warnings.emplace_back(
            "its reader counts the papillary muscles as myocardium, unlike the other studies");
    }
    StudyResult result{{.cells = reportCells(toJson(report))}};
    result.record.cells.insert({{"status", "ok"},
                                {"backend", backend.name()},
                                {"reviewed", report.reviewed ? "true" : "false"},
                                {"slices", concat(report.labels.slices())},
                                {"phases", concat(report.labels.phases())}});

    // Files that an earlier run kept must not fall behind the table.
    const std::string kept = folder.keptFolder(entry);
    if (options.keep || ::access(kept.c_str(), F_OK) == 0) {
        result.files = pipeline::encodeResults(kept, report, exam, backend.threads());
    }
    const std::string name = ResultsFolder::sheetName(entry);
    result.files.push_back(
        {folder.pathOf(name),
         io::encodeOverlay(name, renderSheet(entry.id, report, backend.threads()))});
    result.record.cells["sheet"] = name;
    return result;
}

}  // namespace

Analyst makeAnalyst(const Options& options, const ResultsFolder& folder, const Backend& backend) {
    const auto load = [options, &folder, backend](const Entry& entry) -> Analyst::Solve {
        const Study study = load::loadStudy(entry.input, {}, backend.threads());
        const std::shared_ptr<const Stack> stack =
            load::pickStack(study, entry.stack.value_or(0), entry.input);
        const auto exam = std::make_shared<work::Exam>(
            pipeline::startingExam(folder.keptFolder(entry), study, entry.input));
        work::Work& work = chosenStack(*exam, entry.stack.value_or(0));
        work.stack = pseudonymous(*stack, entry);
        applyChoices(entry, options, work);
        return [=, &entry, &folder] { return resultOf(entry, options, folder, *exam, backend); };
    };
    return {load, backend.name(), backend.fallbackReason()};
}

bool holdsPersonsWork(const std::string& project) {
    try {
        return project::holdsReadersWork(project);
    } catch (const Error&) {
        return true;  // a damaged or newer one may
    }
}

std::string withoutInputPaths(std::string message, const Entry& entry) {
    const std::string path = printable(entry.input) + ": ";
    if (const std::size_t at = message.find(path); at != std::string::npos) {
        message.replace(at, path.size(), at == 0 ? "" : "the study: ");
    }
    // How the DICOM reader brings in a file's name.
    constexpr std::string_view lead = "could be read (";
    const std::size_t start = message.find(lead);
    if (const std::size_t end = message.find(": ", start); end != std::string::npos) {
        message.replace(start + lead.size(), end - start - lead.size(), "a file");
    }
    return message;
}

}  // namespace myofield::cohort
