#include "app/cli/input.hpp"
#include "app/cli/label_names.hpp"
#include "app/cli/report_flags.hpp"
#include "core/formats/files/output.hpp"
#include "core/work/edits.hpp"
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
    exports::ImportOptions options{.asStored = arguments.has("as-stored"),
                                   .resample = arguments.has("resample")};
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

/// There is no undo here, as there is in the window.
void refuseReplacingCorrections(const work::Work& work, const std::vector<int>& phases) {
    for (const work::StructureFrame at : requestOf(work, false).corrected) {
        if (std::ranges::count(phases, at.frame.phase) == 0) continue;
        if (work.makerOf(at) == work::Maker::Import && !work.accepted.contains(at)) continue;
        fail("it holds corrected frames in the phases to import: choose another folder");
    }
}

Reply runImport(const Arguments& arguments) {
    std::string folder = arguments.required("output");
    const exports::ImportOptions options = importOptions(arguments);
    work::Work trial;
    applySettingFlags(arguments, trial);  // refused, if at all, before anything is read
    io::checkFolderWritable(folder, pipeline::resultFiles);
    if (!folder.ends_with('/')) folder += '/';

    const std::string& source = arguments.operands().at(1);
    const ForeignLabels file = exports::readForeignLabels(source);
    work::Exam exam = loadExam(arguments, folder);
    work::Work& work =
        chosenStack(exam, arguments.integer("stack").value_or(pipeline::usualStack(exam)));
    const exports::Imported imported =
        withContext(source, [&] { return exports::placeLabels(file, *work.stack, options); });
    applySettingFlags(arguments, work);
    withContext(concat("cannot write ", folder, pipeline::resultFiles[pipeline::Work]),
                [&] { refuseReplacingCorrections(work, imported.phases); });
    const Backend backend = arguments.backend();
    takeImport(work, imported.labels, imported.phases, imported.warnings, arguments.has("lock"),
               backend.threads());
    const report::Report report = report::compile(work, !arguments.has("no-strain"), backend);
    pipeline::writeResults(folder, report, exam, backend.threads());

    Reply reply{.fields = toJson(report), .text = analysisText(report, folder)};
    reply.fields["imported_phases"] = imported.phases;
    reply.fields["backend"] = backend.name();
    return reply;
}

const Registry<Command>::Add importCommand({
    .name = "import",
    .summary = "Measure another program's labels or contours, and make a project of them",
    .operands = {"INPUT", "LABELS"},
    .flags = withReportFlags(
        {{"output", "DIR",
          "The folder for labels.nii.gz, report.json, report.pdf and study.myofield"},
         {"map", "N=NAME,...", "What the file's labels are: rv, myocardium, lv or none"},
         {"phase", "N,...", "The phase for each of the file's, where it has fewer than the images"},
         {"as-stored", "", "Ignore what the file says of its position and patient"},
         {"resample", "", "Trust the file's positions, even where they look like a wrong header"},
         {"lock", "", "Count the frames as reviewed: none is flagged, and no import replaces them"},
         stackFlag()}),
    .run = runImport,
});

}  // namespace
}  // namespace myofield::cli
