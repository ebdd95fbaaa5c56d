#include "core/methods/motion/solver/plan.hpp"

#include <algorithm>
#include <cmath>

#include "core/methods/motion/solver/level_plan.hpp"

namespace myofield::motion {
namespace {

using Sizes = std::array<int, 3>;

/// The paper's layout: a node in the middle of each block, and the blocks centred on the image.
Lattice publishedLattice(Sizes sizes, Lattice lattice, int nodes) {
    lattice.basis = Basis::LanczosPotential;
    double longestMm = 0;
    for (int axis = 0; axis < lattice.dimensions; ++axis) {
        longestMm = std::max(longestMm, sizes[axis] * lattice.voxelMm(axis));
    }
    for (int axis = 0; axis < lattice.dimensions; ++axis) {
        const double step =
            std::max(2.0, std::ceil(longestMm / nodes / lattice.voxelMm(axis) - 1e-6));
        const double count = std::ceil(sizes[axis] / step);
        lattice.axes[axis] = {static_cast<int>(count), (sizes[axis] - 1 - (count - 1) * step) / 2,
                              step};
    }
    return lattice;
}

/// Covers the image, with node 1 on its first pixel.
Lattice splineLattice(Sizes sizes, Lattice lattice, double finestMm, int coarsening) {
    for (int axis = 0; axis < lattice.dimensions; ++axis) {
        const double least = axis == 2 && lattice.spacing.z > 2 * lattice.spacing.x ? 1 : 2;
        const double step = std::max(finestMm / lattice.voxelMm(axis), least) * coarsening;
        lattice.axes[axis] = {static_cast<int>((sizes[axis] - 1) / step) + 4, -step, step};
    }
    return lattice;
}

StepRule ruleFor(const Options& options) {
    const bool published = options.form == Form::Published;
    return {.damped = options.optimizer == Optimizer::LevenbergMarquardt,
            .tolerance = static_cast<float>(options.tolerance),
            .cgIterations = published ? 30 : 8,
            .cgTolerance = published ? 0.01F : 0.15F};
}

/// What a task asks of the default form. A level's depth counts the doublings of its lattice.
struct Schedule {
    int coarsest = 0;
    int iterations = 0;
    double stiffness = 1;  ///< times the smoothness
    double blurCells = 0;  ///< the images' Gaussian, in lattice steps
};

Schedule scheduleFor(const Options& options, Task task) {
    const int coarsest = options.levels - 1;
    switch (task) {
        case Task::Pair:
            return {.coarsest = coarsest, .iterations = 12, .blurCells = 0.08};
        case Task::Leap:
            // Painted regions are flat, so only the blur lets a border feel its match from afar.
            return {.coarsest = coarsest, .iterations = 12, .blurCells = 0.35};
        case Task::Step:
            // Small steps hold little signal, and their noise adds up along the chain.
            return {.coarsest = std::min(coarsest, 2),
                    .iterations = 2,
                    .stiffness = 2.5,
                    .blurCells = 0.2};
        default:
            // The prior is smooth already, and a light hold lets the wall thicken.
            return {.iterations = 8, .stiffness = 0.35, .blurCells = 0.17};
    }
}

}  // namespace

Plan makePlan(Extent extent, Spacing spacing, int dimensions, const Options& options, Task task,
              Route route) {
    Plan plan{.extent = extent, .route = route, .rule = ruleFor(options)};
    const Sizes sizes{extent.columns, extent.rows, extent.slices};
    const Lattice bare{.dimensions = dimensions, .spacing = spacing};
    const auto limit = [&](int own) { return options.iterations > 0 ? options.iterations : own; };
    if (options.form == Form::Published) {
        constexpr double everyPixel = maxImageSide;
        addLevel(
            plan,
            {.lattice = publishedLattice(sizes, bare, options.nodes), .iterations = limit(100)},
            everyPixel, 0, 0);
        return plan;
    }

    plan.hasPrior = task == Task::Polish;
    const Schedule schedule = scheduleFor(options, task);
    constexpr double samplesPerStep = 4;
    for (int depth = schedule.coarsest; depth >= 0; --depth) {
        addLevel(plan,
                 {.lattice = splineLattice(sizes, bare, options.latticeMm, 1 << depth),
                  .iterations = limit(schedule.iterations)},
                 samplesPerStep, options.smoothness * schedule.stiffness, schedule.blurCells);
    }
    return plan;
}

}  // namespace myofield::motion
