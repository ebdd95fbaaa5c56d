#include "checks/bench/bench.hpp"
#include "core/base/masks.hpp"
#include "core/base/statistics.hpp"
#include "core/base/text.hpp"
#include "core/methods/levelset/brain_volume.hpp"
#include "core/methods/levelset/level_set.hpp"
#include "core/methods/levelset/tuning.hpp"
#include "core/methods/segment/segmentation.hpp"

namespace myofield::bench {
namespace {

using namespace levelset;

BrainVolume brainOfSide(int side, const Run& run) {
    return generateBrain({.extent = {side, side, side}}, run.backend().threads());
}

double shareOfEqual(const LabelVolume& a, const LabelVolume& b) {
    std::size_t equal = 0;
    for (std::size_t i = 0; i < a.size(); ++i) equal += a[i] == b[i];
    return static_cast<double>(equal) / static_cast<double>(a.size());
}

struct TimedLevelSet {
    levelset::Result result;
    double seconds = 0;
    std::vector<StageSeconds> stages;  ///< of every run

    double medianOf(double StageSeconds::*stage) const {
        std::vector<double> values;
        values.reserve(stages.size());
        for (const StageSeconds& run : stages) values.push_back(run.*stage);
        return median(values);
    }
};

TimedLevelSet timeLevelSet(const Run& run, const BrainVolume& brain,
                           const levelset::Options& options) {
    TimedLevelSet timed;
    timed.seconds = run.time([&] {
        RunControl control;
        timed.result = levelset::solve(brain.problem(), options, run.backend(), control);
        timed.stages.push_back(timed.result.seconds);
    });
    return timed;
}

void recordLevelSet(const Run& run, const std::string& variant, const BrainVolume& brain,
                    const TimedLevelSet& timed, const TimedLevelSet* sparse = nullptr) {
    const levelset::Result& result = timed.result;
    const LabelVolume mask = result.mask();
    Json extra = Json::object({{"dice", dice(mask, brain.truth)},
                               {"voxels_right", shareOfEqual(mask, brain.truth)},
                               {"steps", result.summary.steps},
                               {"updates", result.updates()},
                               {"peak_active_share", result.peakActiveShare()},
                               {"changed_at_end", result.counts.back().changed},
                               {"load_seconds", timed.medianOf(&StageSeconds::load)},
                               {"survey_seconds", timed.medianOf(&StageSeconds::survey)},
                               {"set_up_seconds", timed.medianOf(&StageSeconds::setUp)},
                               {"step_seconds", timed.medianOf(&StageSeconds::steps)},
                               {"read_seconds", timed.medianOf(&StageSeconds::read)},
                               {"transfer_seconds", result.summary.transferSeconds}});
    if (sparse != nullptr) {
        extra["dice_against_sparse"] = dice(mask, sparse->result.mask());
        extra["updates_over_sparse"] = result.updates() / sparse->result.updates();
        extra["step_seconds_over_sparse"] =
            timed.medianOf(&StageSeconds::steps) / sparse->medianOf(&StageSeconds::steps);
    }
    run.record(variant, toText(mask.extent()), timed.seconds, extra);
}

/// As `segment` and the window call it: from marks on a stack to a field.
double timeLevelSetMethod(const Run& run, const BrainVolume& brain) {
    const Voxel seed = brain.seed;
    const SegmentationRequest request{
        .stack = std::make_shared<Stack>(
            Stack{brain.image, Geometry::regular(brain.spacing, brain.image.slices())}),
        .marks = {{Mark::Kind::Seed, seed.z, 0, {{1.0 * seed.x, 1.0 * seed.y}}}}};
    const SegmentationMethod& method = segmentationMethod("level-set");
    return run.time([&] {
        RunControl control;
        method.solve(request, method.parameters, run.backend(), control, {});
    });
}

void benchLevelSet(const Run& run) {
    constexpr int largestForBaselines = 256;
    for (const int side : run.sizes({128, 256, 512})) {
        const BrainVolume brain = brainOfSide(side, run);
        const TimedLevelSet sparse = timeLevelSet(run, brain, {});
        recordLevelSet(run, "sparse", brain, sparse);
        run.record("sparse-with-field", toText(brain.image.extent()),
                   timeLevelSetMethod(run, brain));
        if (side > largestForBaselines) continue;
        recordLevelSet(run, "narrow-band", brain,
                       timeLevelSet(run, brain, {.variant = Variant::NarrowBand}), &sparse);
        recordLevelSet(run, "dense", brain, timeLevelSet(run, brain, {.variant = Variant::Dense}),
                       &sparse);
        recordLevelSet(run, "published", brain,
                       timeLevelSet(run, brain, {.form = Form::Published}));
    }
}

/// The paper's case alone, and on the CPU with fewer threads too.
void benchLevelSetPaper(const Run& run) {
    for (const int side : run.sizes({256})) {
        const BrainVolume brain = brainOfSide(side, run);
        recordLevelSet(run, "sparse", brain, timeLevelSet(run, brain, {}));
        run.record("sparse-with-field", toText(brain.image.extent()),
                   timeLevelSetMethod(run, brain));
        if (run.backend().gpu() != nullptr) continue;
        for (int threads = 1; threads < run.backend().threads(); threads *= 2) {
            const Run fewer = run.on(Backend::cpu(threads));
            recordLevelSet(fewer, concat("sparse-on-", threads), brain,
                           timeLevelSet(fewer, brain, {}));
        }
    }
}

/// Times one run in short batches, and groups them by the length of the list.
void benchLevelSetStep(const Run& run) {
    constexpr int batch = 8;
    constexpr int mostBatches = 500;
    for (const int side : run.sizes({128, 256, 512})) {
        const BrainVolume brain = brainOfSide(side, run);
        const Problem problem = brain.problem();
        const DriveRule drive = driveRuleFor(problem, surveyTissue(problem, 1), {});
        const auto kernels = run.backend().kernels<Kernels>();
        kernels->load(problem.image, {}, {});
        kernels->begin(startOf(problem, drive, {}));
        kernels->tune(drive, stepRuleFor(problem, {}), Variant::Sparse);

        struct Group {
            std::vector<double> active;
            std::vector<double> seconds;
        };
        std::array<Group, 16> byPowerOfFour;
        for (int i = 0; i < mostBatches; ++i) {
            const Stopwatch watch;
            const std::vector<StepCount> counts = kernels->advance(batch, {});
            const double seconds = watch.seconds() / batch;
            if (counts.back().changed == 0) break;
            double active = 0;
            for (const StepCount& count : counts) active += count.updated / double{batch};
            Group& group = byPowerOfFour.at(std::lround(std::log2(active) / 2));
            group.active.push_back(active);
            group.seconds.push_back(seconds);
        }
        const std::string size = toText(problem.image.extent);
        constexpr int firstWorthShowing = 5;
        for (int power = firstWorthShowing; power < std::ssize(byPowerOfFour); ++power) {
            const Group& group = byPowerOfFour[power];
            if (group.active.empty()) continue;
            run.record(concat("sparse-near-", 1L << 2 * power), size, median(group.seconds),
                       Json::object({{"active", std::round(median(group.active))}}));
        }
        kernels->tune(drive, stepRuleFor(problem, {}), Variant::Dense);
        run.record("dense", size, run.time([&] { kernels->advance(1, {}); }),
                   Json::object({{"active", problem.image.extent.size()}}));
    }
}

const Add levelSetBenchmark({"level-set-volume",
                             "A folded object in a noisy, shaded volume: sparse, narrow band and "
                             "dense",
                             benchLevelSet});
const Add levelSetPaperBenchmark(
    {"level-set-paper", "The sparse level set at its paper's size, and its scaling with threads",
     benchLevelSetPaper, true});
const Add levelSetStepBenchmark({"level-set-step", "The time of one step against the active count",
                                 benchLevelSetStep});

}  // namespace
}  // namespace myofield::bench
