#include <future>
#include <utility>

#include "app/cli/input.hpp"
#include "app/cli/report_flags.hpp"
#include "core/base/error.hpp"
#include "core/base/stopwatch.hpp"
#include "core/formats/files/output.hpp"
#include "core/work/pipeline.hpp"

namespace myofield::cli {
namespace {

void takeClick(const Arguments& arguments, const char* flag,
               std::optional<analysis::Click>& click) {
    const std::vector<SlicePoint> points = arguments.points(flag);
    if (points.size() > 1) throw UsageError(concat("--", flag, " takes one point"));
    if (!points.empty()) click = {points[0].point, points[0].slice};
}

/// The flags that are given replace what the project holds.
void applyReadingFlags(const Arguments& arguments, project::Project& project) {
    project.parameters["analysis"] =
        arguments.parameters(pipeline::analysisParameters(project)).toJson();
    takeClick(arguments, "lv", project.lv);
    takeClick(arguments, "rv", project.rv);
    applySettingFlags(arguments, project.settings);
}

Json clickNumbers(const std::optional<analysis::Click>& click) {
    return click ? Json::array({click->point.x, click->point.y, click->slice}) : Json();
}

Reply runAnalyze(const Arguments& arguments) {
    std::string folder = arguments.required("output");

    project::Project project;
    applyReadingFlags(arguments, project);  // a malformed flag is refused before anything is read
    io::checkFolderWritable(folder, pipeline::resultFiles);
    if (!folder.ends_with('/')) folder += '/';

    Json stages = Json::object();
    Stopwatch watch;
    const auto lap = [&](const char* stage) { stages[stage] = std::exchange(watch, {}).seconds(); };
    // Starting a GPU takes longer than reading a study, so it goes on meanwhile.
    auto starting = std::async(std::launch::async, [&] { return arguments.backend(); });
    const std::shared_ptr<const Stack> stack = loadStack(arguments);
    project = pipeline::startingProject(folder, *stack, arguments.operands().at(0));
    applyReadingFlags(arguments, project);
    lap("load");
    const Backend backend = starting.get();
    lap("backend");

    pipeline::Analysed analysed =
        pipeline::analyse(stack, project, !arguments.has("no-strain"), backend);
    report::Report& report = analysed.report;
    stages["labels"] = analysed.labelSeconds;
    stages["measures"] = report.measureSeconds;
    stages["strain"] = report.strainSeconds;
    watch = {};
    pipeline::writeResults(folder, report, project, backend.threads());
    lap("write");

    Reply reply{.fields = toJson(report), .text = analysisText(report, folder)};
    reply.fields["seeds"] =
        Json::object({{"lv", clickNumbers(project.lv)}, {"rv", clickNumbers(project.rv)}});
    reply.fields["backend"] = backend.name();
    reply.fields["device"] = backend.description();
    reply.fields["seconds"] = analysed.labelSeconds + report.measureSeconds + report.strainSeconds;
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
         stackFlag()}),
    .parameters = analysisParameterGroups,
    .run = runAnalyze,
});

}  // namespace
}  // namespace myofield::cli
