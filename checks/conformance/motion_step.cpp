#include <numeric>

#include "checks/conformance/conformance.hpp"
#include "checks/conformance/motion_fixtures.hpp"
#include "core/methods/motion/solver/kernels.hpp"
#include "core/methods/motion/solver/lattice_bands.hpp"
#include "core/methods/motion/solver/point_shift.hpp"

namespace myofield::conformance {
namespace {

using motion::Lattice;
using Doubles = std::vector<double>;

/// The normal equations of a first step, from a Jacobian stored in full.
class NaiveEquations {
public:
    NaiveEquations(const KnownMotion& known, const Lattice& lattice,
                   std::span<const std::uint16_t> frames)
        : columns_(lattice.parameters()) {
        const Extent& extent = known.extent;
        const auto value = [&](int frame, const std::array<int, 3>& at) {
            return frames[extent.index(at[0], at[1], at[2], frame)] / 65535.0;
        };
        const std::array<int, 3> sizes{extent.columns, extent.rows, extent.slices};
        std::vector<float> unit(lattice.parameters());
        known.forVoxels([&](int x, int y, int z) {
            const std::array<int, 3> at{x, y, z};
            residuals_.push_back(value(1, at) - value(0, at));
            std::array<double, 3> slope{};
            for (int axis = 0; axis < lattice.dimensions; ++axis) {
                auto before = at;
                auto after = at;
                before[axis] = std::max(at[axis] - 1, 0);
                after[axis] = std::min(at[axis] + 1, sizes[axis] - 1);
                slope[axis] = (value(1, after) - value(1, before)) / (after[axis] - before[axis]);
            }
            for (std::size_t k = 0; k < unit.size(); ++k) {
                unit[k] = 1;
                const motion::Place shift =
                    motion::shiftAt(lattice, unit, {1.0 * x, 1.0 * y, 1.0 * z});
                unit[k] = 0;
                columns_[k].push_back(slope[0] * shift[0] + slope[1] * shift[1] +
                                      slope[2] * shift[2]);
            }
        });
    }

    /// J'(r + J h).
    Doubles gradientAt(const std::vector<float>& step) const {
        Doubles residuals = residuals_;
        for (std::size_t k = 0; k < step.size(); ++k) {
            for (std::size_t i = 0; i < residuals.size(); ++i)
                residuals[i] += columns_[k][i] * step[k];
        }
        Doubles gradient(columns_.size());
        for (std::size_t k = 0; k < gradient.size(); ++k)
            gradient[k] = dotOf(columns_[k], residuals);
        return gradient;
    }

    double largestDiagonal(std::size_t count) const {
        double largest = 0;
        for (std::size_t k = 0; k < count; ++k)
            largest = std::max(largest, dotOf(columns_[k], columns_[k]));
        return largest;
    }

    static double dotOf(const Doubles& a, const Doubles& b) {
        return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
    }

private:
    std::vector<Doubles> columns_;
    Doubles residuals_;
};

void sendFrames(motion::Kernels& kernels, const std::vector<std::uint16_t>& frames) {
    const auto write = [&](std::uint16_t* to, std::size_t first, std::size_t count) {
        std::copy_n(&frames[first], count, to);
    };
    kernels.setFrames(frames.size(), write, 1);
}

/// The kernels' first step must solve (J'J + mu I) h = -J'r.
void checkFirstStep(const Backend& backend, Extent extent, motion::Form form, int nodes) {
    const int dimensions = extent.slices > 1 ? 3 : 2;
    const KnownMotion known{extent, 0.3, 1, dimensions == 3};
    std::vector<std::uint16_t> frames;
    for (const Volume<float>& volume : {known.fixed(), known.moving()}) {
        for (const float value : volume) frames.push_back(static_cast<std::uint16_t>(60 * value));
    }
    const motion::Options options{.form = form,
                                  .latticeMm = 6,
                                  .smoothness = 0,
                                  .levels = 1,
                                  .nodes = nodes,
                                  .iterations = 1};
    const auto kernels = backend.kernels<motion::Kernels>();
    motion::Plan plan = makePlan(extent, {1.4, 1.7, 2}, dimensions, options, motion::Task::Pair,
                                 kernels->route(dimensions));
    plan.rule = {.firstDamping = 0.01F, .cgIterations = 100, .cgTolerance = 1e-5F};
    motion::Level& level = plan.levels[0];
    for (motion::Separable& shrink : level.shrink) {
        for (motion::Band& band : std::span(shrink.axes).first(dimensions)) {
            band = blurBand(plan.bands, band.inputs, {band.inputs}, 0);
        }
    }

    sendFrames(*kernels, frames);
    kernels->begin(plan, std::vector<motion::FramePair>{{0, 1}}, 0, 1);
    kernels->advance(0, 2);
    motion::Part step(level.lattice.parameters());
    kernels->read(2, {&step, 1});

    const NaiveEquations naive(known, level.lattice, frames);
    const double damping = 0.01 * naive.largestDiagonal(level.lattice.nodes());
    const Doubles start = naive.gradientAt(std::vector<float>(step.size()));
    Doubles rest = naive.gradientAt(step);
    for (std::size_t k = 0; k < rest.size(); ++k) rest[k] += damping * step[k];
    // The default form leaves its smallest entries out.
    const double tolerance = form == motion::Form::Default ? 3e-3 : 1e-4;
    expectAtMost(std::sqrt(NaiveEquations::dotOf(rest, rest) / NaiveEquations::dotOf(start, start)),
                 tolerance, "what is left of the equations at " + toText(extent));
}

const Add firstStep(
    {"motion/a-step-solves-the-normal-equations", [](const Backend& backend) {
         for (const auto form : {motion::Form::Default, motion::Form::Published}) {
             // The widest takes several of a GPU's tiles.
             for (const Extent extent : {Extent{37, 23}, Extent{5, 19}, Extent{531, 3}})
                 checkFirstStep(backend, extent, form, 8);
             checkFirstStep(backend, {11, 9, 7}, form, 4);
         }
         // Each side of the largest lattice that a GPU holds in registers, and one beyond it.
         checkFirstStep(backend, {48, 7}, motion::Form::Published, 24);
         checkFirstStep(backend, {7, 48}, motion::Form::Published, 24);
         checkFirstStep(backend, {60, 5}, motion::Form::Published, 30);
     }});

/// Where a node has gone after each step, in voxels.
std::vector<motion::Place> naivePath(const motion::Plan& plan, std::span<const motion::Part> steps,
                                     const motion::Place& start) {
    const std::array<int, 3> sizes{plan.extent.columns, plan.extent.rows, plan.extent.slices};
    std::vector<motion::Place> path;
    path.reserve(steps.size());
    motion::Place moved{};
    for (const motion::Part& step : steps) {
        motion::Place now;
        for (int axis = 0; axis < 3; ++axis)
            now[axis] = std::clamp(start[axis] + moved[axis], 0.0, sizes[axis] - 1.0);
        const motion::Place shift = motion::shiftAt(plan.levels.back().lattice, step, now);
        for (int axis = 0; axis < 3; ++axis) moved[axis] += shift[axis];
        path.push_back(moved);
    }
    return path;
}

/// A prior's parameter is the closed path's shift, filtered by (-1, 8, -1) / 6 along each axis.
void checkPriors(const Backend& backend, Extent extent) {
    constexpr int phases = 3;
    const int dimensions = extent.slices > 1 ? 3 : 2;
    std::vector<std::uint16_t> frames;
    for (const double size : {0.0, 1.5, 0.6, -1.0, 0.4, 1.2}) {
        for (const float value : KnownMotion{extent, size, 1, dimensions == 3}.fixed())
            frames.push_back(static_cast<std::uint16_t>(60 * value));
    }
    const auto kernels = backend.kernels<motion::Kernels>();
    sendFrames(*kernels, frames);
    const auto planFor = [&](motion::Task task) {
        return makePlan(extent, {1.4, 1.7, 2}, dimensions, {.levels = 1}, task,
                        kernels->route(dimensions));
    };
    const auto inTwoBatches = [&](const motion::Plan& plan,
                                  const std::vector<motion::FramePair>& pairs, int steps) {
        std::vector parts(pairs.size(), motion::Part(plan.levels[0].lattice.parameters()));
        for (const auto& [first, count] :
             {std::pair(0, 1), std::pair(1, static_cast<int>(pairs.size()) - 1)}) {
            kernels->begin(plan, pairs, first, count);
            kernels->advance(0, steps);
            kernels->read(steps, std::span(parts).subspan(first, count));
        }
        return parts;
    };
    const motion::Plan plan = planFor(motion::Task::Step);
    const auto steps =
        inTwoBatches(plan, {{0, 1}, {1, 2}, {2, 0}, {3, 4}, {4, 5}, {5, 3}}, plan.steps());
    kernels->chain(steps, phases);
    // The first step only accepts the prior.
    const auto priors =
        inTwoBatches(planFor(motion::Task::Polish), {{0, 1}, {0, 2}, {3, 4}, {3, 5}}, 1);

    const Lattice& lattice = plan.levels[0].lattice;
    const std::array<int, 3> node{3, 4, dimensions == 3 ? 2 : 0};
    const int index = (node[2] * lattice.axes[1].nodes + node[1]) * lattice.axes[0].nodes + node[0];
    double largest = 0;
    for (std::size_t pair = 0; pair < priors.size(); ++pair) {
        const std::size_t phase = pair % (phases - 1);
        motion::Place expected{};
        for (int near = 0; near < (dimensions == 3 ? 27 : 9); ++near) {
            motion::Place start{};
            double weight = 1;
            for (int axis = 0, rest = near; axis < dimensions; ++axis, rest /= 3) {
                start[axis] = lattice.axes[axis].first +
                              lattice.axes[axis].step * (node[axis] + rest % 3 - 1);
                weight *= (rest % 3 == 1 ? 8 : -1) / 6.0;
            }
            const auto path = naivePath(
                plan, std::span(steps).subspan(pair / (phases - 1) * phases, phases), start);
            const double passed = static_cast<double>(phase + 1) / phases;
            for (int axis = 0; axis < dimensions; ++axis)
                expected[axis] += weight * (path[phase][axis] - passed * path.back()[axis]) *
                                  lattice.voxelMm(axis);
        }
        for (int axis = 0; axis < dimensions; ++axis) {
            expectNear(priors[pair][axis * lattice.nodes() + index], expected[axis], 1e-4,
                       "a prior at " + toText(extent));
            largest = std::max(largest, std::abs(expected[axis]));
        }
    }
    expectAtLeast(largest, 0.1, "the largest prior");
}

const Add priorsFromSteps({"motion/priors-are-the-closed-chain-of-steps",
                           [](const Backend& backend) {
                               checkPriors(backend, {29, 23});
                               checkPriors(backend, {17, 15, 11});
                           }});

}  // namespace
}  // namespace myofield::conformance
