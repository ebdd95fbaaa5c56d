#include "core/work/cohort/analyst.hpp"

#include <unistd.h>

#include "core/base/error.hpp"
#include "core/base/printable.hpp"
#include "core/formats/load.hpp"
#include "core/work/cohort/names.hpp"
#include "core/work/cohort/sheet.hpp"
#include "core/work/cohort/table.hpp"

namespace myofield::cohort {
namespace {

/// A reader's choices in the project stand, unless the manifest makes its own.
void applyChoices(const Entry& entry, const Options& options, project::Project& project) {
    const auto take = [](auto& stored, const auto& given) {
        if (given) stored = given;
    };
    take(project.lv, entry.lv);
    take(project.rv, entry.rv);
    study::Settings& settings = project.settings;
    take(settings.edPhase, entry.settings.edPhase);
    take(settings.esPhase, entry.settings.esPhase);
    take(settings.baseSlice, entry.settings.baseSlice);
    take(settings.apexSlice, entry.settings.apexSlice);
    take(settings.heightCm, entry.settings.heightCm);
    take(settings.weightKg, entry.settings.weightKg);
    take(settings.heartRateBpm, entry.settings.heartRateBpm);
    settings.papillary = options.papillary;
    project.parameters["analysis"] = options.analysis.toJson();
}

/// A copy that goes by the study's id.
std::shared_ptr<const Stack> pseudonymous(const Stack& original, const Entry& entry) {
    auto stack = std::make_shared<Stack>(original);
    stack->subject = {.patientId = entry.id,
                      .heightCm = original.subject.heightCm,
                      .weightKg = original.subject.weightKg};
    stack->description.clear();  // free text
    for (std::string& warning : stack->warnings) warning = withoutInputPaths(warning, entry);
    return stack;
}

StudyResult resultOf(const Entry& entry, const Options& options, const ResultsFolder& folder,
                     const std::shared_ptr<const Stack>& stack, project::Project project,
                     const Backend& backend) {
    report::Report report = pipeline::analyse(stack, project, options.withStrain, backend).report;
    StudyResult result{{.cells = reportCells(toJson(report))}};
    result.record.cells.insert({{"status", "ok"},
                                {"backend", backend.name()},
                                {"slices", concat(report.labels.slices())},
                                {"phases", concat(report.labels.phases())}});

    // Files that an earlier run kept must not fall behind the table.
    const std::string kept = folder.keptFolder(entry);
    if (options.keep || ::access(kept.c_str(), F_OK) == 0) {
        result.files = pipeline::encodeResults(kept, report, project, backend.threads());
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
        const std::shared_ptr<const Stack> stack =
            load::pickStack(load::loadStudy(entry.input, {}, backend.threads()),
                            entry.stack.value_or(0), entry.input);
        project::Project project =
            pipeline::startingProject(folder.keptFolder(entry), *stack, entry.input);
        applyChoices(entry, options, project);
        return [=, &entry, &folder, hidden = pseudonymous(*stack, entry)] {
            return resultOf(entry, options, folder, hidden, project, backend);
        };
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
    for (const std::string_view lead : {"Skipped ", "could be read ("}) {
        const std::size_t start = message.find(lead);
        const std::size_t end = message.find(": ", start);
        if (end == std::string::npos) continue;
        message.replace(start + lead.size(), end - start - lead.size(), "a file");
    }
    return message;
}

}  // namespace myofield::cohort
