#include <utility>

#include "app/cli/input.hpp"
#include "app/cli/report_flags.hpp"
#include "core/base/error.hpp"
#include "core/base/stopwatch.hpp"
#include "core/formats/files/output.hpp"
#include "core/work/pipeline.hpp"

namespace myofield::cli {
namespace {

void takeClick(const Arguments& arguments, const char* flag, const Stack& stack,
               std::optional<analysis::Click>& click) {
    const std::vector<SlicePoint> points = pointsOn(stack, arguments, flag);
    if (points.size() > 1) throw UsageError(concat("--", flag, " takes one point"));
    if (!points.empty()) click = {points[0].point, points[0].slice};
}

/// The flags that are given replace what the work holds. Returns whether they ask for other labels.
bool applyReadingFlags(const Arguments& arguments, work::Work& work) {
    const auto asked = [&] {
        return std::tuple(work.lv, work.rv, project::hiddenPath(work.model),
                          analysis::parameters().toSet(work.analysisOptions()).toJson());
    };
    const auto before = asked();
    work.parameters["analysis"] =
        arguments.parameters(work.parametersOf("analysis", analysis::parameters().defaults()))
            .toJson();
    takeClick(arguments, "lv", *work.stack, work.lv);
    takeClick(arguments, "rv", *work.stack, work.rv);
    work.model = modelChoice(arguments).value_or(work.model);
    applySettingFlags(arguments, work);
    return arguments.has("again") || asked() != before;
}

Json clickNumbers(const Stack& stack, const std::optional<analysis::Click>& click) {
    return click ? pointNumbers(stack, click->point, click->slice) : Json();
}

Reply runAnalyze(const Arguments& arguments) {
    std::string folder = arguments.required("output");

    work::Work trial{.stack = std::make_shared<Stack>()};
    applyReadingFlags(arguments, trial);  // a malformed flag is refused before anything is read
    arguments.backendFor(0);              // and so is a GPU that is asked for and absent
    io::checkFolderWritable(folder, pipeline::resultFiles);
    if (!folder.ends_with('/')) folder += '/';

    Json stages = Json::object();
    Stopwatch watch;
    const auto lap = [&](const char* stage) { stages[stage] = std::exchange(watch, {}).seconds(); };
    work::Exam exam = loadExam(arguments, folder);
    work::Work& work =
        chosenStack(exam, arguments.integer("stack").value_or(pipeline::usualStack(exam)));
    const bool again = applyReadingFlags(arguments, work);
    lap("load");
    auto prepared = pipeline::prepareResults(work);
    const Backend backend = arguments.backendFor(pipeline::coreSecondsToLabel(work, again));
    lap("backend");

    const pipeline::Labelled labelled = pipeline::label(work, again, backend);
    const report::Report report = report::compile(work, !arguments.has("no-strain"), backend);
    stages["labels"] = labelled.seconds;
    stages["measures"] = report.measureSeconds;
    stages["strain"] = report.strainSeconds;
    watch = {};
    pipeline::writeResults(folder, report, exam, backend.threads(), prepared.get());
    lap("write");

    Reply reply{.fields = toJson(report), .text = analysisText(report, folder)};
    reply.fields["seeds"] = Json::object({{"lv", clickNumbers(*work.stack, labelled.lv)},
                                          {"rv", clickNumbers(*work.stack, labelled.rv)}});
    reply.fields["backend"] = backend.name();
    reply.fields["device"] = backend.description();
    reply.fields["seconds"] = labelled.seconds + report.measureSeconds + report.strainSeconds;
    reply.fields["stage_seconds"] = stages;
    return reply;
}

const Registry<Command>::Add analyzeCommand({
    .name = "analyze",
    .summary = "Label both ventricles through a short-axis cine, and report function and strain",
    .operands = {"INPUT"},
    .flags = withReportFlags(
        {{"output", "DIR",
          "The folder for labels.nii.gz, report.json, report.pdf and study.myofield"},
         {"lv", "X,Y,SLICE", "A point in the LV cavity in the first phase; found if absent"},
         {"rv", "X,Y,SLICE", "The same for the RV"},
         modelFlag(),
         {"again", "",
          "Where DIR holds a person's work, label all else again; else it is only measured"},
         stackFlag()}),
    .parameters = analysisParameterGroups,
    .run = runAnalyze,
});

}  // namespace
}  // namespace myofield::cli
