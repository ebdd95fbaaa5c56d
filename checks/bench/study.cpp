#include <sys/resource.h>

#include "checks/bench/bench.hpp"
#include "core/base/masks.hpp"
#include "core/base/statistics.hpp"
#include "core/heart/analysis/stage_times.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/work/report/report.hpp"

namespace myofield::bench {
namespace {

/// Of the whole process so far, so it speaks of this benchmark only when that runs alone.
double peakMemoryMb() {
    rusage usage{};
    ::getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_maxrss) / 1024;
}

/// Runs the phantom's whole study again and again, and keeps the time of every stage.
class StudyRuns {
public:
    StudyRuns(const study::Phantom& phantom, Backend backend, const char* model)
        : clicks_{phantom.stack, analysis::Click{phantom.lvSeed, phantom.seedSlice},
                  analysis::Click{phantom.rvSeed, phantom.seedSlice}},
          backend_(std::move(backend)) {
        clicks_.model = model;
    }

    void once() {
        RunControl control;
        std::vector<analysis::StageTime>& times = runs_.emplace_back();
        analysis::Result result = analysis::analyze(clicks_, {}, backend_, control, {}, times);
        labelSeconds_.push_back(result.summary.seconds);
        work::Work work;
        work.stack = clicks_.stack;
        work.labels = std::move(result.labels);
        report = report::compile(work, true, backend_);
        reportSeconds_.push_back(report.measureSeconds + report.strainSeconds);
        times.push_back({"measures", report.measureSeconds});
        times.push_back({"strain", report.strainSeconds});
    }

    double labelSeconds() const { return median(labelSeconds_); }
    double reportSeconds() const { return median(reportSeconds_); }
    double firstSeconds() const { return labelSeconds_.front() + reportSeconds_.front(); }

    std::string stageMilliseconds() const {
        std::string stages;
        std::vector<double> seconds(runs_.size());
        for (std::size_t stage = 0; stage < runs_.front().size(); ++stage) {
            for (std::size_t i = 0; i < runs_.size(); ++i) seconds[i] = runs_[i][stage].seconds;
            stages += concat(stage > 0 ? ", " : "", runs_.front()[stage].stage, " ",
                             fixed(1000 * median(seconds), 1));
        }
        return stages;
    }

    report::Report report;

private:
    analysis::Request clicks_;
    Backend backend_;
    std::vector<std::vector<analysis::StageTime>> runs_;
    std::vector<double> labelSeconds_;
    std::vector<double> reportSeconds_;
};

void timeStudy(const Run& run, int side, const char* model) {
    const study::Phantom phantom = study::makePhantom({.size = side});
    const std::string size = toText(phantom.labels.extent());
    StudyRuns runs(phantom, run.backend(), model);
    const double seconds = run.time([&] { runs.once(); });
    const LabelVolume& labels = runs.report.labels;
    run.record("labels", size, runs.labelSeconds(),
               Json::object({{"lv_dice", dice(labels, phantom.labels, LvCavity)}}));
    run.record("measures and strain", size, runs.reportSeconds());
    const double trueEf =
        100 * (1 - phantom.heart.lvVolumeMl(phantom.heart.esPhase()) / phantom.heart.lvVolumeMl(0));
    run.record(
        "all", size, seconds,
        Json::object({{"ef_error_points", runs.report.measures.lv.efPercent.value_or(NAN) - trueEf},
                      {"peak_memory_mb", peakMemoryMb()},
                      {"stage_ms", runs.stageMilliseconds()}}));
    run.record("all, first run", size, runs.firstSeconds(), Json::object({{"runs", 1}}));

    if (run.backend().gpu() != nullptr) return;
    run.record("measures", size, run.time([&] {
        study::measure(*phantom.stack, labels, {}, run.backend().threads());
    }));
    if (run.backend().threads() == 1) return;
    const Run single = run.on(Backend::cpu(1));
    StudyRuns alone(phantom, single.backend(), model);
    const double aloneSeconds = single.time([&] { alone.once(); });
    single.record("all, one thread", size, aloneSeconds,
                  Json::object({{"threads_gain", aloneSeconds / seconds},
                                {"stage_ms", alone.stageMilliseconds()}}));
}

const Add studyBenchmark({
    .name = "study",
    .help = "The 12 x 20 phantom from two clicks: labels, then measures, motion and strain",
    .run =
        [](const Run& run) {
            for (const int side : run.sizes({256})) timeStudy(run, side, "auto");
        },
    .inSuite = true,
});

const Add untrainedBenchmark({
    .name = "study-untrained",
    .help = "The same study without a model, as --model none analyses it",
    .run =
        [](const Run& run) {
            for (const int side : run.sizes({256})) timeStudy(run, side, "none");
        },
});

}  // namespace
}  // namespace myofield::bench
