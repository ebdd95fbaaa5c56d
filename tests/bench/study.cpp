#include <sys/resource.h>

#include "core/base/masks.hpp"
#include "core/report/report.hpp"
#include "core/study/phantom.hpp"
#include "tests/bench/bench.hpp"

namespace myofield::bench {
namespace {

/// Of the whole process so far, so it speaks of this benchmark only when that runs alone.
double peakMemoryMb() {
    rusage usage{};
    ::getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_maxrss) / 1024;
}

void timeStudy(const Run& run, int side) {
    const study::Phantom phantom = study::makePhantom({.size = side});
    const std::string size = toText(phantom.labels.extent());
    const analysis::Request clicks{phantom.stack,
                                   analysis::Click{phantom.lvSeed, phantom.seedSlice},
                                   analysis::Click{phantom.rvSeed, phantom.seedSlice}};
    RunControl control;
    analysis::Result result;
    const double labelSeconds =
        run.time([&] { result = analysis::analyze(clicks, {}, run.backend(), control); });
    run.record("labels", size, labelSeconds,
               Json::object({{"lv_dice", dice(result.labels, phantom.labels, LvCavity)}}));
    run.record("measures", size, run.time([&] { study::measure(*phantom.stack, result.labels); }));

    report::Report report;
    const double reportSeconds = run.time([&] {
        report = report::compile({phantom.stack, result.labels}, run.backend(), control);
    });
    run.record("measures and strain", size, reportSeconds);
    const double trueEf =
        100 * (1 - phantom.heart.lvVolumeMl(phantom.heart.esPhase()) / phantom.heart.lvVolumeMl(0));
    run.record(
        "all", size, labelSeconds + reportSeconds,
        Json::object({{"ef_error_points", report.measures.lv.efPercent.value_or(NAN) - trueEf},
                      {"peak_memory_mb", peakMemoryMb()}}));
}

const Add studyBenchmark({
    .name = "study",
    .help = "The 12 x 20 phantom from two clicks: labels, then measures, motion and strain",
    .run =
        [](const Run& run) {
            for (const int side : run.sizes({256})) timeStudy(run, side);
        },
});

}  // namespace
}  // namespace myofield::bench
