#include <array>
#include <utility>

#include "app/cli/input.hpp"
#include "core/base/stopwatch.hpp"
#include "core/compute/parallel.hpp"
#include "core/io/nifti.hpp"
#include "core/io/output.hpp"
#include "core/project/project.hpp"
#include "core/report/report.hpp"

namespace myofield::cli {
namespace {

enum AnalyzeFile { Pdf, Labels, Numbers, Work };
constexpr std::array analyzeFiles{"report.pdf", "labels.nii.gz", "report.json", "study.myofield"};

void takeClick(const Arguments& arguments, const char* flag,
               std::optional<analysis::Click>& click) {
    const std::vector<SlicePoint> points = arguments.points(flag);
    if (points.size() > 1) throw UsageError(concat("--", flag, " takes one point"));
    if (!points.empty()) click = {points[0].point, points[0].slice};
}

ParameterSet analysisParameters(const project::Project& project) {
    ParameterSet parameters = analysis::parameters().defaults();
    if (const Json* stored = project.parameters.find("analysis")) parameters.setFromJson(*stored);
    return parameters;
}

/// The flags that are given replace what the project holds.
void applyReadingFlags(const Arguments& arguments, project::Project& project) {
    project.parameters.set("analysis", arguments.parameters(analysisParameters(project)).toJson());
    takeClick(arguments, "lv", project.lv);
    takeClick(arguments, "rv", project.rv);
    study::Settings& settings = project.settings;
    const auto takeIndex = [&](const char* flag, std::optional<int>& index) {
        if (arguments.has(flag)) index = arguments.integer(flag);
    };
    takeIndex("ed", settings.edPhase);
    takeIndex("es", settings.esPhase);
    takeIndex("base", settings.baseSlice);
    takeIndex("apex", settings.apexSlice);
    const auto takeNumber = [&](const char* flag, std::optional<double>& number) {
        if (const auto text = arguments.text(flag); text && !(number = parseNumber(*text))) {
            throw UsageError(concat("--", flag, " needs a number, not '", *text, "'"));
        }
    };
    takeNumber("height", settings.heightCm);
    takeNumber("weight", settings.weightKg);
    takeNumber("heart-rate", settings.heartRateBpm);
    if (const auto papillary = arguments.text("papillary")) {
        if (papillary != "cavity" && papillary != "myocardium") {
            throw UsageError(concat("--papillary is cavity or myocardium, not '", *papillary, "'"));
        }
        settings.papillary =
            papillary == "cavity" ? study::Papillary::Cavity : study::Papillary::Myocardium;
    }
}

/// A reader's work in the output folder is built on, never lost.
project::Project startingProject(const std::string& path, const Stack& stack,
                                 const std::string& input) {
    project::Project project;
    if (project::holdsReadersWork(path)) {
        project = project::readProject(path);
        if (!project::sameImages(project.images, stack)) {
            fail("cannot write ", path, ": it holds a reader's work on other images");
        }
    }
    project.images = project::referTo(stack, input);
    return project;
}

void writeAnalysis(const std::string& folder, const report::Report& report,
                   const project::Project& project, int threads) {
    const Stack& stack = *report.stack;
    std::array<std::string, analyzeFiles.size()> bytes;
    parallelFor(analyzeFiles.size(), threads, [&](int file) {
        const std::string path = folder + analyzeFiles.at(file);
        if (file == Pdf && report::canWritePdf()) bytes[file] = report::encodePdf(report);
        if (file == Numbers) bytes[file] = toJson(report).dump() + '\n';
        if (file == Work) bytes[file] = project::encodeProject(path, project);
        if (file == Labels) {
            bytes[file] =
                io::encodeNifti(path, report.labels, stack.geometry, io::phaseStepMs(stack));
        }
    });
    io::OutputSet output;
    output.addFolder(folder);
    for (std::size_t file = 0; file < bytes.size(); ++file) {
        if (!bytes[file].empty()) output.add(folder + analyzeFiles[file], bytes[file]);
    }
    output.commit();
}

std::string ventricleLine(const char* name, const study::Ventricle& ventricle) {
    std::string line = concat(name, ": EDV ", fixed(ventricle.edvMl, 0), " ml");
    if (ventricle.esvMl && ventricle.efPercent) {
        line += concat(", ESV ", fixed(*ventricle.esvMl, 0), " ml, EF ",
                       fixed(*ventricle.efPercent, 1), "%");
    }
    return line;
}

std::string analysisText(const report::Report& report, const std::string& folder) {
    const study::Measures& measures = report.measures;
    std::string text = concat(ventricleLine("LV", measures.lv), ", mass ", fixed(measures.massG, 0),
                              " g\n", ventricleLine("RV", measures.rv), "\n");
    if (report.strain) {
        text += concat("Strain: circumferential ", fixed(report.strain->circumferential.peak, 1),
                       "%, radial ", fixed(report.strain->radial.peak, 1), "%\n");
    }
    return concat(text, "Frames flagged: ", report.doubts.size(),
                  "\nWrote the labels, report and project to ", folder);
}

Json clickNumbers(const std::optional<analysis::Click>& click) {
    return click ? Json::array({click->point.x, click->point.y, click->slice}) : Json();
}

Reply runAnalyze(const Arguments& arguments) {
    std::string folder = arguments.required("output");

    project::Project project;
    applyReadingFlags(arguments, project);  // a malformed flag is refused before anything is read
    io::checkFolderWritable(folder, analyzeFiles);
    if (!folder.ends_with('/')) folder += '/';

    Json stages = Json::object();
    Stopwatch watch;
    const auto lap = [&](const char* stage) {
        stages.set(stage, std::exchange(watch, {}).seconds());
    };
    const Backend backend = arguments.backend();
    lap("backend");
    const std::shared_ptr<const Stack> stack = loadStack(arguments);
    project = startingProject(folder + analyzeFiles[Work], *stack, arguments.operands().at(0));
    applyReadingFlags(arguments, project);
    validate(project.settings, stack->pixels.extent());
    lap("load");

    RunControl control;
    analysis::Result result = analysis::analyze(
        {stack, project.lv, project.rv, project.strokes, std::move(project.labels),
         project.corrected},
        analysis::parameters().toOptions(analysisParameters(project)), backend, control);
    project.labels = std::move(result.labels);
    project.doubts = result.doubts;
    project.lv = result.lv;
    project.rv = result.rv;
    lap("labels");

    report::Report report = report::compile({stack, project.labels, project.settings, result.doubts,
                                             static_cast<int>(project.corrected.size()),
                                             result.summary.warnings, !arguments.has("no-strain")},
                                            backend, control);
    if (!report::canWritePdf())
        report.warnings.emplace_back("this build has no Cairo, so report.pdf was not written");
    stages.set("measures", report.measureSeconds);
    stages.set("strain", report.strainSeconds);
    watch = {};
    writeAnalysis(folder, report, project, backend.threads());
    lap("write");

    Reply reply{.fields = toJson(report), .text = analysisText(report, folder)};
    reply.fields.set("seeds", Json::object({{"lv", clickNumbers(project.lv)},
                                            {"rv", clickNumbers(project.rv)}}));
    reply.fields.set("backend", backend.name());
    reply.fields.set("device", backend.description());
    reply.fields.set("seconds",
                     stages.at("labels").number() + report.measureSeconds + report.strainSeconds);
    reply.fields.set("stage_seconds", stages);
    return reply;
}

const Registry<Command>::Add analyzeCommand({
    .name = "analyze",
    .summary = "Label both ventricles through a short-axis cine, and report function and strain",
    .operands = {"INPUT"},
    .flags = {{"output", "DIR",
               "The folder for labels.nii.gz, report.json, report.pdf and study.myofield"},
              {"lv", "X,Y,SLICE", "A point in the LV cavity in the first phase; found if absent"},
              {"rv", "X,Y,SLICE", "The same for the RV"},
              {"ed", "PHASE", "End-diastole; by default the phase of the largest LV"},
              {"es", "PHASE", "End-systole; by default the phase of the smallest LV"},
              {"base", "SLICE", "The most basal slice that counts"},
              {"apex", "SLICE", "The most apical slice that counts"},
              {"papillary", "cavity|myocardium",
               "What papillary muscles count as; cavity by default"},
              {"height", "CM", "For indexed values; by default from the DICOM header"},
              {"weight", "KG", "For indexed values; by default from the DICOM header"},
              {"heart-rate", "BPM", "For cardiac output; by default from the DICOM header"},
              {"no-strain", "", "Leave out motion tracking and strain"},
              stackFlag()},
    .parameters =
        [] {
            return std::vector<ParameterGroup>{{"Analysis", analysis::parameters().defaults()}};
        },
    .run = runAnalyze,
});

}  // namespace
}  // namespace myofield::cli
