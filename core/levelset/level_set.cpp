#include "core/levelset/level_set.hpp"

#include <future>
#include <utility>

#include "core/base/error.hpp"
#include "core/levelset/tuning.hpp"
#include "core/solve/run_loop.hpp"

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

/// Ends a run whose list still holds a few voxels that creep or flicker: it looks at the volume
/// each time that a free front could have crossed a dozen of the coarsest voxels.
class RestWatch {
public:
    RestWatch() = default;
    explicit RestWatch(const StepRule& rule) {
        float coarsest = 1;
        for (const float h :
             {rule.inverseSpacing.x, rule.inverseSpacing.y, rule.inverseSpacing.z}) {
            if (h > 0) coarsest = std::min(coarsest, h);
        }
        period_ = static_cast<int>(12 / (rule.driveRate * coarsest));
    }

    int stepsToNextLook() const { return period_ - steps_; }

    bool restsAfter(const StepCount& count) {
        moved_ += std::abs(count.gained);
        gained_ += count.gained;
        swing_ = std::max(swing_, std::abs(gained_));
        if (count.changed == 0) return true;
        if (++steps_ < period_) return false;
        const bool rests = swing_ <= 2 + moved_ / 100000;
        steps_ = 0;
        gained_ = swing_ = 0;
        return rests;
    }

private:
    int period_ = 1;
    int steps_ = 0;
    long moved_ = 0;   ///< since the start
    long gained_ = 0;  ///< since the last look
    long swing_ = 0;   ///< the most that `gained_` has been
};

class Evolution {
public:
    Evolution(const Problem& problem, const Options& options, const Backend& backend)
        : problem_(problem), kernels_(backend.kernels<Kernels>()) {
        // On a large volume these take as long as the upload, so the three run side by side.
        const auto policy = backend.threads() > 1 ? std::launch::async : std::launch::deferred;
        auto survey = std::async(policy, [&] { return surveyTissue(problem); });
        output_ = std::async(policy, [&problem] { return Volume<Phi>(problem.image.extent); });
        kernels_->useHostThreads(backend.threads());
        kernels_->load(problem.image, problem.hints);
        tissue_ = survey.get();
        kernels_->begin(startOf(problem, driveRuleFor(problem, tissue_, options)));
        tune(options);
    }

    void tune(const Options& options) {
        const DriveRule drive = driveRuleFor(problem_, tissue_, options);
        const StepRule step = stepRuleFor(problem_, options);
        kernels_->tune(drive, step, options.variant);
        result_.window = drive.window;
        rest_ = RestWatch(step);
    }

    Advance advance(long steps) {
        const Stopwatch watch;
        Advance done;
        while (done.steps < steps && !done.ended) {
            const long batch = std::min<long>(steps - done.steps, rest_.stepsToNextLook());
            for (const StepCount& count : kernels_->advance(static_cast<int>(batch))) {
                result_.counts.push_back(count);
                ++done.steps;
                if (rest_.restsAfter(count)) done.ended = Outcome::Converged;
            }
        }
        result_.stepSeconds += watch.seconds();
        return done;
    }

    Result& read(bool withActive) {
        if (output_.valid()) result_.phi = output_.get();
        kernels_->readPhi(result_.phi);
        if (!withActive) {
            result_.active = {};
            return result_;
        }
        if (result_.active.empty()) result_.active = LabelVolume(problem_.image.extent);
        kernels_->readActive(result_.active);
        return result_;
    }

private:
    const Problem& problem_;
    std::unique_ptr<Kernels> kernels_;
    std::future<Volume<Phi>> output_;
    Tissue tissue_;
    RestWatch rest_;
    Result result_;
};

void addWarnings(Result& result) {
    std::vector<std::string>& warnings = result.summary.warnings;
    if (result.summary.outcome == Outcome::LimitReached) {
        warnings.push_back(concat("the level set was still moving at its limit of ",
                                  result.summary.steps, " steps"));
    }
    // From the middle outwards, where an object is soonest found.
    const auto inside = [](Phi phi) { return phi > phiInside / 2; };
    const Phi* middle = result.phi.begin() + result.phi.size() / 2;
    if (std::none_of(middle, std::as_const(result.phi).end(), inside) &&
        std::none_of(std::as_const(result.phi).begin(), middle, inside)) {
        warnings.emplace_back(
            "the contour shrank to nothing: widen the window or lower the curvature");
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

    RunPlan plan{.maxSteps = options.maxSteps, .firstBatch = 8, .visibleStep = 2};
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
    addWarnings(result);
    timer.stamp(result.summary);
    return result;
}

}  // namespace myofield::levelset
