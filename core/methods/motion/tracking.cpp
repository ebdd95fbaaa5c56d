#include "core/methods/motion/tracking.hpp"

#include <algorithm>
#include <numeric>

#include "core/base/error.hpp"
#include "core/methods/motion/solver/closed_chain.hpp"
#include "core/methods/motion/solver/frames.hpp"
#include "core/methods/motion/solver/solve_pairs.hpp"

namespace myofield::motion {
namespace {

using Parts = std::vector<Part>;

/// The request with its blanks filled in. In 3D the one volume stands as slice 0.
TrackRequest resolved(TrackRequest request, const Extent& extent, int dimensions) {
    checkReference(extent, request.reference);
    Region& region = request.region;
    if (region.empty()) region = {0, 0, extent.columns, extent.rows};
    const int right = std::min(region.x + region.columns, extent.columns);
    const int bottom = std::min(region.y + region.rows, extent.rows);
    region.x = std::max(region.x, 0);
    region.y = std::max(region.y, 0);
    region = {region.x, region.y, right - region.x, bottom - region.y};
    if (region.empty()) fail("the region to track lies outside the image");

    for (const int slice : request.slices) {
        if (slice < 0 || slice >= extent.slices) fail("there is no slice ", slice, " to track");
    }
    if (dimensions == 3 || request.slices.empty()) {
        request.slices.resize(dimensions == 3 ? 1 : extent.slices);
        std::iota(request.slices.begin(), request.slices.end(), 0);
    }
    return request;
}

/// How the solver's pairs map onto a cine. Each tracked slice is a loop of frames that starts at
/// the reference phase.
struct Loops {
    TrackRequest request;
    Extent extent;

    int count() const { return static_cast<int>(request.slices.size()); }
    int phaseAt(int turn) const { return (request.reference + turn) % extent.phases; }

    std::vector<const float*> sources(const Volume<float>& cine) const {
        std::vector<const float*> all;
        for (const int slice : request.slices) {
            for (int turn = 0; turn < extent.phases; ++turn)
                all.push_back(cine.frame(slice, phaseAt(turn)).data);
        }
        return all;
    }

    /// Each frame with the next, or the reference frame with each other one.
    std::vector<FramePair> pairs(const Frames& frames, bool fromReference) const {
        std::vector<FramePair> all;
        for (int first = 0; first < count() * extent.phases; first += extent.phases) {
            for (int turn = fromReference ? 1 : 0; turn < extent.phases; ++turn) {
                all.push_back(fromReference
                                  ? frames.pair(first, first + turn)
                                  : frames.pair(first + turn, first + (turn + 1) % extent.phases));
            }
        }
        return all;
    }

    /// A lattice on the region, as it lies in the whole frame.
    Lattice placed(const Lattice& lattice) const {
        return lattice.movedBy(request.region.x, request.region.y);
    }

    /// The parts of those pairs as a field for each phase.
    std::vector<Field> fields(const Lattice& lattice, Parts parts, bool fromReference) const {
        const Field still{extent.onePhase(), placed(lattice),
                          Parts(lattice.dimensions == 3 ? 1 : extent.slices)};
        std::vector<Field> all(extent.phases, still);
        auto part = parts.begin();
        for (const int slice : request.slices) {
            for (int turn = fromReference ? 1 : 0; turn < extent.phases; ++turn) {
                all[phaseAt(turn)].parts[slice] = std::move(*part++);
            }
        }
        return all;
    }
};

}  // namespace

void checkReference(const Extent& cine, int reference) {
    if (cine.phases < 2) fail("tracking needs a cine, but the input has one phase");
    if (reference < 0 || reference >= cine.phases)
        fail("there is no phase ", reference, ": the phases are 0 to ", cine.phases - 1);
}

Tracking track(const Volume<float>& cine, Spacing spacing, const TrackRequest& request,
               const Options& options, const Backend& backend, RunControl& control,
               const TrackPreview& preview) {
    const RunTimer timer(backend, control);
    const int dimensions = checkedDimensions(options, cine.extent(), spacing);
    const Loops loops{resolved(request, cine.extent(), dimensions), cine.extent()};
    const Frames frames(
        loops.sources(cine), cine.phases(),
        {cine.columns(), cine.rows(), dimensions == 3 ? cine.slices() : 1}, loops.request.region,
        request.composed ? Scaling::WholeRange : scalingFor(options.form), backend.threads());
    const auto kernels = backend.kernels<Kernels>();
    const int threads = backend.threads();
    frames.sendTo(*kernels, threads);

    // With so few phases, one step may span all of systole.
    const bool fewPhases = cine.phases() <= 5;
    const auto planFor = [&](Task task) {
        Options own = options;
        // A composed cine has little noise to hide a polish's last gains, which are of no use.
        if (task == Task::Polish && request.composed && !fewPhases) own.tolerance *= 10;
        return makePlan(frames.extent(), spacing, dimensions, own, task,
                        kernels->route(dimensions));
    };
    const Task wideStep = request.composed ? Task::Leap : Task::Pair;
    const Plan stepPlan = planFor(fewPhases ? wideStep : Task::Step);
    const Lattice& lattice = stepPlan.levels.back().lattice;
    const auto resultOf = [&](Solution steps, Solution direct) {
        Tracking result{request.reference, loops.fields(lattice, std::move(direct.parts), true),
                        loops.fields(lattice, std::move(steps.parts), false)};
        steps.costs.insert(steps.costs.end(), direct.costs.begin(), direct.costs.end());
        result.errorCurve = errorCurveOf(std::move(steps.costs));
        result.summary = {.outcome = direct.outcome,
                          .steps = steps.iterations + direct.iterations,
                          .warnings = frames.warnings()};
        timer.stamp(result.summary);
        return result;
    };
    // The steps joined into fields from the reference. A potential cannot hold them.
    const bool chained = lattice.basis == Basis::SplineVector;
    const std::vector<FramePair> directPairs = loops.pairs(frames, true);
    const auto unpolished = [&](const Solution& steps) {
        return Solution{.parts = chained
                                     ? closedChains(stepPlan, steps.parts, cine.phases(), threads)
                                     : Parts(directPairs.size()),
                        .outcome = steps.outcome};
    };

    const auto solve = [&] {
        std::function<void(const Solution&)> show;
        if (preview)
            show = [&](const Solution& steps) { preview(resultOf(steps, unpolished(steps))); };
        Solution steps =
            solvePairs(*kernels, stepPlan, loops.pairs(frames, false), threads, control, show);
        if (steps.outcome == Outcome::Cancelled) return resultOf(steps, unpolished(steps));

        // Matching the reference itself removes the errors that add up along the chain.
        if (chained) kernels->chain(steps.parts, cine.phases());
        const Plan plan = planFor(Task::Polish);
        Parts priors;  // which stand in for the pairs not yet begun
        const auto filledIn = [&](Solution direct) {
            for (std::size_t pair = 0; pair < direct.parts.size(); ++pair) {
                if (!direct.parts[pair].empty()) continue;
                if (priors.empty()) priors = unpolished(steps).parts;
                direct.parts[pair] = priors[pair];
            }
            return direct;
        };
        if (preview) show = [&](const Solution& now) { preview(resultOf(steps, filledIn(now))); };
        Solution direct = filledIn(solvePairs(*kernels, plan, directPairs, threads, control, show));
        return resultOf(std::move(steps), std::move(direct));
    };

    if (!request.meanwhile) return solve();
    const auto meanwhile = [&](Crew& crew) { request.meanwhile(loops.placed(lattice), crew); };
    Tracking tracking;
    // One thread is enough to drive a GPU, but not to make previews.
    if (backend.gpu() != nullptr && !preview) {
        Crew::runBeside(
            threads, [&] { tracking = solve(); }, meanwhile);
        return tracking;
    }
    tracking = solve();
    if (tracking.summary.outcome != Outcome::Cancelled) Crew::run(threads, meanwhile);
    return tracking;
}

}  // namespace myofield::motion
