#include "core/work/pipeline.hpp"

#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/base/stopwatch.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/work/edits.hpp"
#include "core/work/long_axis.hpp"
#include "core/work/project/project.hpp"

namespace myofield::pipeline {

work::Exam startingExam(const std::string& folder, const Study& study, const std::string& input) {
    const std::string path = folder + resultFiles[Work];
    const bool personal = project::holdsReadersWork(path);
    work::Exam exam = personal ? project::readProject(path) : work::Exam();
    if (!attachImages(exam, study, input) && personal) {
        fail("cannot write ", path, ": it holds a reader's work on other images");
    }
    return exam;
}

int usualStack(const work::Exam& exam) {
    const auto labelled = std::ranges::find_if(exam.stacks, [](const work::Work& work) {
        return work.stack && work.stack->view != CardiacView::LongAxis &&
               countInside(work.labels) > 0;
    });
    return labelled == exam.stacks.end() ? 0 : static_cast<int>(labelled - exam.stacks.begin());
}

double coreSecondsToLabel(const work::Work& work, bool again) {
    // For each frame, with its strain. The network sees about ten more stacks than there are
    // phases.
    constexpr double learnedSeconds = 0.012;
    constexpr double untrainedSeconds = 0.004;
    constexpr int furtherLooks = 10;
    const Extent extent = work.stack->pixels.extent();
    const bool learned = (again || work.madeBy.empty()) && work.model != "none";
    return extent.slices * (learned ? learnedSeconds * (extent.phases + furtherLooks)
                                    : untrainedSeconds * extent.phases);
}

Labelled label(work::Work& work, bool again, const Backend& backend) {
    if (!again && !work.labels.empty()) {
        const study::Ventricle lv = measure(work, backend.threads()).measures.lv;
        const bool whole = work.labels.phases() == 1 ? lv.edvMl > 0 : lv.efPercent.has_value();
        if (whole || !work.madeBy.empty()) return {work.lv, work.rv};
    }
    const Stopwatch watch;
    RunControl control;
    const analysis::Result result = analyse(work, backend, control);
    takeAnalysis(work, result);
    takeLongAxis(work, trackLongAxis(work, backend, control));
    return {result.lv, result.rv, watch.seconds()};
}

std::future<project::KnownReferences> prepareResults(const work::Work& work) {
    return std::async(std::launch::async, [stack = work.stack] {
        report::loadFonts();
        return project::KnownReferences{{stack, project::referTo(*stack)}};
    });
}

std::vector<File> encodeResults(const std::string& folder, const report::Report& report,
                                const work::Exam& exam, int threads,
                                const project::KnownReferences& known) {
    const Stack& stack = *report.stack;
    std::vector<File> files(resultFiles.size());
    for (std::size_t file = 0; file < files.size(); ++file)
        files[file].path = folder + resultFiles.at(file);
    // The PDF takes longest. Whoever has finished another file helps with its pictures.
    constexpr int usefulThreads = 8;
    constexpr std::array others{Work, Labels, Numbers};
    Crew::run(
        std::min(threads, usefulThreads),
        [&](Crew& crew) { files[Pdf].bytes = report::encodePdf(report, crew); }, others.size(),
        [&](int errand) {
            const auto file = others.at(errand);
            auto& [path, bytes] = files[file];
            if (file == Numbers) bytes = jsonText(toJson(report)) + '\n';
            if (file == Work) bytes = project::encodeProject(path, exam, known);
            if (file == Labels)
                bytes =
                    io::encodeNifti(path, report.labels, stack.geometry, io::phaseStepMs(stack));
        });
    return files;
}

void writeResults(const std::string& folder, const report::Report& report, const work::Exam& exam,
                  int threads, const project::KnownReferences& known) {
    const std::vector<File> files = encodeResults(folder, report, exam, threads, known);
    io::OutputSet output;
    output.addFolder(folder);
    for (const File& file : files) output.add(file.path, file.bytes);
    output.commit();
}

}  // namespace myofield::pipeline
