#include "core/work/pipeline.hpp"

#include "core/base/error.hpp"
#include "core/base/stopwatch.hpp"
#include "core/compute/parallel.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/nifti/nifti.hpp"

namespace myofield::pipeline {

project::Project startingProject(const std::string& folder, const Stack& stack,
                                 const std::string& input) {
    const std::string path = folder + resultFiles[Work];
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

ParameterSet analysisParameters(const project::Project& project) {
    ParameterSet parameters = analysis::parameters().defaults();
    if (const Json* stored = memberOf(project.parameters, "analysis"))
        parameters.setFromJson(*stored);
    return parameters;
}

Analysed analyse(const std::shared_ptr<const Stack>& stack, project::Project& project,
                 bool withStrain, const Backend& backend) {
    validate(project.settings, stack->pixels.extent());
    const Stopwatch watch;
    RunControl control;
    analysis::Result result = analysis::analyze(
        {stack, project.lv, project.rv, project.strokes, std::move(project.labels),
         project.corrected},
        analysis::parameters().toOptions(analysisParameters(project)), backend, control);
    project.labels = std::move(result.labels);
    project.doubts = result.doubts;
    project.lv = result.lv;
    project.rv = result.rv;
    const double labelSeconds = watch.seconds();

    return {report::compile(
                {stack, project.labels, project.settings, result.doubts,
                 static_cast<int>(project.corrected.size()), result.summary.warnings, withStrain},
                backend, control),
            labelSeconds};
}

std::vector<File> encodeResults(const std::string& folder, const report::Report& report,
                                const project::Project& project, int threads) {
    const Stack& stack = *report.stack;
    std::vector<File> files(resultFiles.size());
    parallelFor(resultFiles.size(), threads, [&](int file) {
        auto& [path, bytes] = files[file];
        path = folder + resultFiles.at(file);
        if (file == Pdf) bytes = report::encodePdf(report);
        if (file == Numbers) bytes = jsonText(toJson(report)) + '\n';
        if (file == Work) bytes = project::encodeProject(path, project);
        if (file == Labels) {
            bytes = io::encodeNifti(path, report.labels, stack.geometry, io::phaseStepMs(stack));
        }
    });
    return files;
}

void writeResults(const std::string& folder, const report::Report& report,
                  const project::Project& project, int threads) {
    const std::vector<File> files = encodeResults(folder, report, project, threads);
    io::OutputSet output;
    output.addFolder(folder);
    for (const File& file : files) output.add(file.path, file.bytes);
    output.commit();
}

}  // namespace myofield::pipeline
