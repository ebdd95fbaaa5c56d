#include <numeric>

#include "core/motion/solver/kernels.hpp"
#include "core/motion/solver/lattice_bands.hpp"
#include "core/motion/solver/point_shift.hpp"
#include "tests/conformance/conformance.hpp"
#include "tests/conformance/motion_fixtures.hpp"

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

/// The kernels' first step must solve (J'J + mu I) h = -J'r.
void checkFirstStep(const Backend& backend, Extent extent, motion::Form form) {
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
                                  .nodes = dimensions == 3 ? 4 : 8,
                                  .iterations = 1};
    motion::Plan plan = makePlan(extent, {1.4, 1.7, 2}, dimensions, options, motion::Task::Pair);
    plan.rule = {.firstDamping = 0.01F, .cgIterations = 100, .cgTolerance = 1e-5F};
    motion::Level& level = plan.levels[0];
    for (motion::Separable& shrink : level.shrink) {
        for (motion::Band& band : std::span(shrink.axes).first(dimensions)) {
            band = blurBand(plan.bands, band.inputs, {band.inputs}, 0);
        }
    }

    const auto kernels = backend.kernels<motion::Kernels>();
    kernels->setFrames(frames);
    kernels->begin(plan, std::vector<motion::FramePair>{{0, 1}}, {});
    kernels->advance(0, 2);
    const std::vector<float> step = kernels->read(2).parameters;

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
             for (const Extent extent : {Extent{37, 23}, Extent{5, 19}, Extent{11, 9, 7}})
                 checkFirstStep(backend, extent, form);
         }
     }});

}  // namespace
}  // namespace myofield::conformance
