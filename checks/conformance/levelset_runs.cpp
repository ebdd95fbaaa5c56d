#include <numbers>

#include "checks/conformance/conformance.hpp"
#include "core/base/masks.hpp"
#include "core/methods/levelset/brain_volume.hpp"
#include "core/methods/levelset/level_set.hpp"
#include "core/methods/levelset/tuning.hpp"

// Whole runs of the level set.
namespace myofield::conformance {
namespace {

using namespace levelset;

BrainVolume smallBrain() {
    return generateBrain({.extent = {51, 48, 37}, .cortex = 0.4F}, 1);
}

levelset::Result evolveLevelSet(const Problem& problem, const levelset::Options& options,
                                const Backend& backend) {
    RunControl control;
    return levelset::solve(problem, options, backend, control);
}

void checkFoldedObject(const Backend& backend) {
    for (const Extent extent : {Extent{67, 64, 61}, Extent{257, 129}}) {
        const BrainVolume brain = generateBrain({.extent = extent, .cortex = 0.4F}, 1);
        const auto result = evolveLevelSet(brain.problem(), {}, backend);
        expect(result.summary.outcome == Outcome::Converged, "it did not come to rest");
        expectAtLeast(dice(result.mask(), brain.truth), 0.95, "Dice at " + toText(extent));
        expectAtMost(dice(result.mask(), brain.bystander), 0, "the overlap with the other object");
        const auto onCpu = evolveLevelSet(brain.problem(), {}, Backend::cpu(1));
        expectAtLeast(dice(result.mask(), onCpu.mask()), 0.998, "Dice against one CPU thread");
    }
}

void checkVariants(const Backend& backend) {
    const BrainVolume brain = smallBrain();
    const auto run = [&](Variant variant) {
        return evolveLevelSet(brain.problem(), {.variant = variant}, backend);
    };
    const auto sparse = run(Variant::Sparse);
    const auto band = run(Variant::NarrowBand);
    const auto dense = run(Variant::Dense);
    expectAtLeast(dice(sparse.mask(), dense.mask()), 0.995, "Dice of sparse against dense");
    expect(band.phi == dense.phi, "the narrow band differs from the dense sweep");
    expectAtLeast(band.updates() / sparse.updates(), 3, "the narrow band's updates over sparse's");
    expectNear(dense.peakActiveShare(), 1, 0, "the dense sweep's share");
}

void checkBatches(const Backend& backend) {
    const BrainVolume brain = smallBrain();
    RunControl control;
    control.setWatchInterval(1e-9);
    const auto watched =
        levelset::solve(brain.problem(), {}, backend, control, [](const State&) {});
    const auto unwatched = evolveLevelSet(brain.problem(), {}, backend);
    expect(watched.phi == unwatched.phi && watched.updates() == unwatched.updates(),
           "previews changed the run");
}

void checkRetuning(const Backend& backend) {
    Image<float> stripes(37, 21, 10);
    for (int y = 0; y < stripes.rows(); ++y) std::fill(&stripes(20, y), &stripes(30, y), 20.0F);
    for (int y = 0; y < stripes.rows(); ++y) std::fill_n(&stripes(30, y), 7, 40.0F);
    const Problem problem{{stripes.data(), {37, 21}}, {}, {{4, 10, 0}}};
    levelset::Options options{.windowCentre = 12, .halfWidth = 5};
    expectNear(countInside(evolveLevelSet(problem, options, backend).mask()), 20 * 21, 0,
               "the area in the first window");

    RunControl control;
    control.setWatchInterval(1e-9);
    const auto widen = [&](const State& state) {
        if (state.mask()(19, 10, 0) == 0 || state.window.halfWidth > 5) return;
        control.retune(parameterTable().toSet({.windowCentre = 15, .halfWidth = 12}));
    };
    expectNear(countInside(levelset::solve(problem, options, backend, control, widen).mask()),
               30 * 21, 0, "the area in the wider window");
}

void checkHints(const Backend& backend) {
    const Image<float> flat(37, 21, 1);
    Problem problem{{flat.data(), {37, 21}}, {}, {{4, 10, 0}}};
    problem.hints.resize(flat.size());
    for (int y = 0; y < flat.rows(); ++y) problem.hints[y * flat.columns() + 25] = heldOutside;
    expectNear(countInside(evolveLevelSet(problem, {}, backend).mask()), 25 * 21, 0,
               "the area before a wall");
}

/// Under curvature alone, a sphere's r^2 falls by 4 in unit time.
void checkShrinkingSphere(const Backend& backend) {
    constexpr double radius = 13;
    constexpr int steps = 60;
    const Volume<float> image({33, 31, 32});
    LabelVolume ball(image.extent());
    for (int z = 0; z < ball.slices(); ++z) {
        for (int y = 0; y < ball.rows(); ++y) {
            for (int x = 0; x < ball.columns(); ++x) {
                ball(x, y, z) = std::hypot(x - 16, y - 15, z - 15.5) < radius;
            }
        }
    }
    Problem problem{{image.data(), image.extent()}};
    appendRuns(ball, 0, problem.start);
    for (const Form form : {Form::Published, Form::Robust}) {
        const StepRule rule = stepRuleFor(problem, {.form = form, .curvature = 1});
        const auto kernels = backend.kernels<Kernels>();
        kernels->load(problem.image, {}, {});
        kernels->begin(problem.start);
        kernels->tune({}, rule, Variant::Sparse);
        auto volume = static_cast<double>(countInside(ball));
        for (const StepCount& count : kernels->advance(steps, {})) volume += count.gained;
        expectNear(std::cbrt(0.75 * volume / std::numbers::pi),
                   std::sqrt(radius * radius - 4.0 * steps * rule.curvatureRate),
                   form == Form::Published ? 0.3 : 1, "the radius");
    }
}

/// Large enough to travel in several pieces, of which the last is short, and for the GPU to
/// flag the lines of its active set.
void checkLargeVolume(const Backend& backend) {
    Volume<float> image({251, 261, 271});
    LabelVolume box(image.extent());
    for (int z = 256; z < box.slices(); ++z) {
        for (int y = 249; y < box.rows(); ++y) std::fill_n(&box(240, y, z), 11, 1);
    }
    std::copy(box.begin(), box.end(), image.begin());
    const Problem problem{{image.data(), image.extent()}, {}, {{246, 256, 262}}};
    expect(evolveLevelSet(problem, {.curvature = 0}, backend).mask() == box,
           "the box is not whole");
}

const Add levelSetLargeVolume({"level-set/large-volume", checkLargeVolume});
const Add levelSetFoldedObject({"level-set/folded-object", checkFoldedObject});
const Add levelSetVariants({"level-set/variants-agree", checkVariants});
const Add levelSetBatches({"level-set/previews-change-nothing", checkBatches});
const Add levelSetRetuning({"level-set/window-changes-mid-run", checkRetuning});
const Add levelSetHints({"level-set/keep-out-holds", checkHints});
const Add levelSetSphere({"level-set/shrinking-sphere", checkShrinkingSphere});

}  // namespace
}  // namespace myofield::conformance
