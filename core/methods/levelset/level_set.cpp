#include "core/methods/levelset/level_set.hpp"

#include <utility>

#include "core/base/error.hpp"
#include "core/compute/run_loop.hpp"
#include "core/methods/levelset/tuning.hpp"
#include "core/methods/segment/segmentation.hpp"

namespace myofield::levelset {
namespace {

void validateProblem(const Problem& problem) {
    const Spacing& spacing = problem.spacing;
    if (!(spacing.x > 0 && spacing.y > 0 && spacing.z > 0)) fail("the spacing must be positive");
    if (problem.seeds.empty() && problem.start.empty()) fail("the level set needs a seed");
    for (const Voxel seed : problem.seeds) {
        if (!problem.image.contains(seed)) {
            fail("the seed ", seed.x, ",", seed.y, ",", seed.z, " is outside the image");
        }
    }
    const std::size_t voxels = problem.image.extent.size();
    const auto overhangs = [&](VoxelRun run) {
        return std::size_t{run.first} + run.count > voxels;
    };
    if (std::any_of(problem.start.begin(), problem.start.end(), overhangs) ||
        (!problem.hints.empty() && problem.hints.size() != voxels)) {
        fail("the start or the hints do not fit the image");
    }
}

class Evolution {
public:
    Evolution(const Problem& problem, const Options& options, const Backend& backend)
        : problem_(problem), threads_(backend.threads()), kernels_(backend.kernels<Kernels>()) {
        kernels_->useHostThreads(threads_);
        kernels_->offerIdleWork([this] { clearPhi(); });
        std::vector<VoxelRun> start;
        timed(result_.seconds.load, [&] {
            kernels_->load(problem.image, problem.hints, [&](Crew& crew) {
                timed(result_.seconds.survey, [&] {
                    tissue_ = surveyTissue(problem, crew);
                    start = startOf(problem, driveRuleFor(problem, tissue_, options), options);
                });
            });
        });
        result_.seconds.load -= result_.seconds.survey;
        timed(result_.seconds.setUp, [&] {
            kernels_->begin(start);
            tune(options);
        });
    }

    void tune(const Options& options) {
        const DriveRule drive = driveRuleFor(problem_, tissue_, options);
        const StepRule step = stepRuleFor(problem_, options);
        kernels_->tune(drive, step, options.variant);
        result_.window = drive.window;
        rest_ = RestWatch(step);
    }

    Advance advance(long steps) {
        Advance done;
        timed(result_.seconds.steps, [&] {
            for (const StepCount& count : kernels_->advance(static_cast<int>(steps), rest_)) {
                result_.counts.push_back(count);
                ++done.steps;
                if (rest_.restsAfter(count)) done.ended = Outcome::Converged;
            }
        });
        return done;
    }

    Result& read(bool withActive) {
        timed(result_.seconds.read, [&] {
            if (std::exchange(phiIsClear_, false)) return kernels_->readPhiOntoZeros(result_.phi);
            makeRoomForPhi();
            kernels_->readPhi(result_.phi);
        });
        if (!withActive) {
            result_.active = {};
            return result_;
        }
        if (result_.active.empty()) result_.active = LabelVolume(problem_.image.extent);
        kernels_->readActive(result_.active);
        return result_;
    }

private:
    void makeRoomForPhi() {
        if (result_.phi.size() != 0) return;
        result_.phi = ByteVolume<Phi>(problem_.image.extent);
        touchPages(result_.phi.begin(), result_.phi.size(), threads_);
    }

    void clearPhi() {
        makeRoomForPhi();
        parallelFor(result_.phi.extent().slices, threads_,
                    [&](int z) { std::ranges::fill(result_.phi.slice(z), 0); });
        phiIsClear_ = true;
    }

    template <class Work>
    static void timed(double& seconds, const Work& work) {
        const Stopwatch watch;
        work();
        seconds += watch.seconds();
    }

    const Problem& problem_;
    int threads_;
    std::unique_ptr<Kernels> kernels_;
    Tissue tissue_;
    RestWatch rest_;
    Result result_;
    bool phiIsClear_ = false;
};

void addWarnings(const Problem& problem, Result& result) {
    std::vector<std::string>& warnings = result.summary.warnings;
    if (result.summary.outcome == Outcome::LimitReached) {
        warnings.push_back(concat("the level set was still moving at its limit of ",
                                  result.summary.steps, " steps"));
    }
    // From the middle outwards, where an object is soonest found.
    const int slices = result.phi.extent().slices;
    Phi seen = 0;
    for (int i = 0; i < slices && seen <= phiInside / 2; ++i) {
        for (const Phi phi : result.phi.slice((slices / 2 + i) % slices)) seen |= phi;
    }
    if (seen <= phiInside / 2) {
        warnings.emplace_back(
            "the contour shrank to nothing: widen the window or lower the curvature");
        return;
    }
    for (const Voxel seed : problem.seeds) {
        if (result.phi.view()(seed.x, seed.y, seed.z) > phiInside / 2) continue;
        warnings.push_back(concat(
            "the seed at ", seed.x, ",", seed.y, " in ", sliceName(seed.z, problem.image.extent),
            " ended outside the contour: if it marks another tissue, place it "
            "deeper in that tissue or add a second seed there"));
    }
}

}  // namespace

LabelVolume State::mask() const {
    LabelVolume inside(phi.extent());
    std::transform(phi.begin(), phi.end(), inside.begin(), [](Phi p) { return p > phiInside / 2; });
    return inside;
}

double State::updates() const {
    double sum = 0;
    for (const StepCount& count : counts) sum += count.updated;
    return sum;
}

std::vector<double> State::activeShares() const {
    std::vector<double> shares;
    shares.reserve(counts.size());
    for (const StepCount& count : counts) {
        shares.push_back(count.updated / static_cast<double>(phi.size()));
    }
    return shares;
}

double State::peakActiveShare() const {
    const std::vector<double> shares = activeShares();
    return shares.empty() ? 0 : *std::max_element(shares.begin(), shares.end());
}

Result solve(const Problem& problem, const Options& options, const Backend& backend,
             RunControl& control, const Preview& preview) {
    const RunTimer timer(backend, control);
    parameterTable().validate(options);
    validateProblem(problem);
    Evolution evolution(problem, options, backend);

    // Hundreds of a GPU's sparse steps pass before anyone could ask to stop.
    const bool quick = backend.gpu() != nullptr && options.variant == Variant::Sparse && !preview;
    RunPlan plan{.maxSteps = options.maxSteps, .firstBatch = quick ? 512 : 8, .visibleStep = 2};
    plan.advance = [&](long steps) {
        if (const auto retuned = control.takeRetuned()) {
            evolution.tune(parameterTable().toOptions(*retuned));
        }
        return evolution.advance(steps);
    };
    if (preview) plan.preview = [&](long) { preview(evolution.read(true)); };
    const Summary summary = runLoop(plan, control);

    Result result = std::move(evolution.read(preview && summary.outcome != Outcome::Converged));
    result.summary = summary;
    addWarnings(problem, result);
    timer.stamp(result.summary);
    return result;
}

}  // namespace myofield::levelset
