#include <filesystem>

#include "app/cli/input.hpp"
#include "app/cli/label_names.hpp"
#include "app/cli/report_flags.hpp"
#include "core/formats/files/output.hpp"
#include "core/work/exports/label_import.hpp"
#include "core/work/pipeline.hpp"

namespace myofield::cli {
namespace {

int wholeNumberFor(const char* flag, const std::string& text) {
    const double number = parseNumber(text).value_or(-1);
    if (!(number >= 0 && number <= UINT16_MAX) || number != std::floor(number)) {
        throw UsageError(concat("--", flag, " needs whole numbers, not '", text, "'"));
    }
    return static_cast<int>(number);
}

exports::ImportOptions importOptions(const Arguments& arguments) {
    exports::ImportOptions options{.asStored = arguments.has("as-stored")};
    if (arguments.has("map")) {
        for (const std::string& pair : split(join(arguments.all("map"), ","), ',')) {
            const std::vector<std::string> sides = split(pair, '=');
            if (sides.size() != 2) {
                throw UsageError(concat("--map takes pairs such as 1=lv, not '", pair, "'"));
            }
            const bool dropped = sides[1] == "none" || sides[1] == "0";
            options.mapping[wholeNumberFor("map", sides[0])] =
                dropped ? Background : labelNamed(sides[1]);
        }
    }
    if (arguments.has("phase")) {
        for (const std::string& phase : split(join(arguments.all("phase"), ","), ',')) {
            options.phases.push_back(wholeNumberFor("phase", phase));
        }
    }
    return options;
}

void refuseReplacingOperands(const Arguments& arguments, const std::string& folder) {
    for (const char* name : pipeline::resultFiles) {
        for (const std::string& input : arguments.operands()) {
            std::error_code ignored;
            if (!std::filesystem::equivalent(folder + name, input, ignored)) continue;
            fail("cannot write ", folder, name, ": it is an input, which is never changed");
        }
    }
}

void takeImported(const exports::Imported& imported, bool lock, project::Project& project) {
    const auto replaced = [&](int phase) { return std::ranges::count(imported.phases, phase) > 0; };
    if (std::ranges::any_of(project.corrected, replaced, &analysis::FrameIndex::phase)) {
        fail("it holds corrected frames in the phases to import: choose another folder");
    }
    project.labels = exports::withImported(std::move(project.labels), imported);
    for (const int phase : imported.phases) {
        for (int slice = 0; lock && slice < project.labels.slices(); ++slice) {
            project.corrected.push_back({slice, phase});
        }
    }
}

Reply runImport(const Arguments& arguments) {
    std::string folder = arguments.required("output");
    const exports::ImportOptions options = importOptions(arguments);
    project::Project project;
    applySettingFlags(arguments, project.settings);  // refused, if at all, before anything is read
    io::checkFolderWritable(folder, pipeline::resultFiles);
    if (!folder.ends_with('/')) folder += '/';
    refuseReplacingOperands(arguments, folder);

    const std::string& source = arguments.operands().at(1);
    const ForeignLabels file = exports::readForeignLabels(source);
    const std::shared_ptr<const Stack> stack = loadStack(arguments);
    const exports::Imported imported =
        withContext(source, [&] { return exports::placeLabels(file, *stack, options); });

    project = pipeline::startingProject(folder, *stack, arguments.operands().at(0));
    applySettingFlags(arguments, project.settings);
    withContext(concat("cannot write ", folder, pipeline::resultFiles[pipeline::Work]),
                [&] { takeImported(imported, arguments.has("lock"), project); });
    const Backend backend = arguments.backend();
    project.doubts = analysis::findDoubts(
        {.stack = stack, .labels = project.labels, .corrected = project.corrected},
        backend.threads());
    std::vector<std::string> warnings = imported.warnings;
    warnings.emplace_back(exports::importNotice);
    // The window shows these, and a project that has them is built on by the next import.
    project.view["warnings"] = warnings;
    RunControl control;
    const report::Report report = report::compile(
        {stack, project.labels, project.settings, project.doubts,
         static_cast<int>(project.corrected.size()), warnings, !arguments.has("no-strain")},
        backend, control);
    pipeline::writeResults(folder, report, project, backend.threads());

    Reply reply{.fields = toJson(report), .text = analysisText(report, folder)};
    reply.fields["imported_phases"] = imported.phases;
    reply.fields["backend"] = backend.name();
    return reply;
}

const Registry<Command>::Add importCommand({
    .name = "import",
    .summary = "Measure another program's NIfTI or DICOM SEG labels, and make a project of them",
    .operands = {"INPUT", "LABELS"},
    .flags = withReportFlags(
        {{"output", "DIR",
          "The folder for labels.nii.gz, report.json, report.pdf and study.myofield"},
         {"map", "N=NAME,...", "What the file's labels are: rv, myocardium, lv or none"},
         {"phase", "N,...", "The phase for each of the file's, where it has fewer than the images"},
         {"as-stored", "", "Ignore what the file says of its position and patient"},
         {"lock", "", "Count the frames as corrected, so that analyze keeps them"},
         stackFlag()}),
    .run = runImport,
});

}  // namespace
}  // namespace myofield::cli
