#include <malloc.h>
#include <sys/resource.h>

#include <cmath>
#include <filesystem>
#include <fstream>

#include "checks/bench/bench.hpp"
#include "core/base/stopwatch.hpp"
#include "core/formats/dicom/cine_writer.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/load.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/work/pipeline.hpp"
#include "core/work/project/project.hpp"

namespace myofield::bench {
namespace {

double userSeconds() {
    rusage usage{};
    ::getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_utime.tv_sec) +
           1e-6 * static_cast<double>(usage.ru_utime.tv_usec);
}

void forgetResidentPeak() {
    ::malloc_trim(0);
    std::ofstream("/proc/self/clear_refs") << "5";
}

double residentPeakMb() {
    std::ifstream status("/proc/self/status");
    double kilobytes = NAN;
    for (std::string word; status >> word;) {
        if (word == "VmHWM:") status >> kilobytes;
    }
    return kilobytes / 1024;
}

/// Writes the phantom into `folder`, and returns the input that holds it.
std::string writeScaledStudy(const study::PhantomOptions& options, const std::string& folder) {
    const std::shared_ptr<const Stack> stack = study::makePhantom(options).stack;
    dicom::writeCine(*stack, folder);
    return folder;
}

void timeScaledStudy(const Run& run, const study::PhantomOptions& options) {
    io::OutputSet scratch;  // never committed, so all of it goes
    const std::string folder = scratch.stageFolder(std::filesystem::temp_directory_path());
    const std::string input = writeScaledStudy(options, folder);
    const std::string size =
        toText(Extent{options.size, options.size, options.slices, options.phases});
    const auto stage = [&](const char* name, const std::function<void()>& work) {
        forgetResidentPeak();
        const double before = userSeconds();
        const Stopwatch watch;
        work();
        // The other stages are the host's alone.
        if (run.backend().gpu() != nullptr && std::string_view(name) != "analyse") return;
        run.record(name, size, watch.seconds(),
                   Json::object({{"runs", 1},
                                 {"user_seconds", userSeconds() - before},
                                 {"peak_memory_mb", residentPeakMb()}}));
    };
    work::Exam exam;
    report::Report report;
    stage("load",
          [&] { attachImages(exam, load::loadStudy(input, {}, run.backend().threads()), input); });
    stage("analyse", [&] {
        pipeline::label(exam.stacks[0], false, run.backend());
        report = report::compile(exam.stacks[0], true, run.backend());
    });
    stage("save the project", [&] { project::writeProject(folder + "/study.myofield", exam); });
    stage("PDF", [&] { report::encodePdf(report); });
}

void timeScaledStudies(const Run& run) {
    const auto grown = [](int usual, double factor, int most) {
        return std::min(most, static_cast<int>(std::lround(usual * factor)));
    };
    for (const int times : run.sizes({1, 10})) {
        timeScaledStudy(run, {.slices = grown(12, std::pow(times, 0.3), 64),
                              .phases = grown(20, std::pow(times, 0.7), 100)});
        if (times > 1) timeScaledStudy(run, {.size = grown(256, std::sqrt(times), 1024)});
    }
}

const Add scaleBenchmark({
    .name = "scale",
    .help = "From files to report: the usual study, and one with ten times its frames or pixels",
    .run = timeScaledStudies,
});

}  // namespace
}  // namespace myofield::bench
