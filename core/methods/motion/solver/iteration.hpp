#pragma once

#include "core/methods/motion/solver/normal_equations.hpp"
#include "core/methods/motion/solver/stages.hpp"

// The solver's steps, written once over a Machine, which runs each stage for the pairs of its
// `batch` that pass a gate:
//
//     forEach(gate, columns, rows, stage)
//     apply(gate, operators, source, between)   separable operators, into the scratch arrays
//     shrink(plan, level)                       the frames, as the level's images
//     clear(from, to)                           zeros, in the kept arrays
//     compare(level, forAssembly)               the trial's cost, as that of each row
//     assemble(level)                           J'f and the matrix, for the pairs that moved
//     judge(latticeStep), propose(level, latticeStep)
//
// Nothing here reads a result, so a GPU takes any number of steps without waiting for the host.
namespace myofield::motion {

enum class Source { Kept, Scratch };

template <class Machine>
void beginLevel(Machine& machine, const Plan& plan, const Level& level) {
    const BatchView& batch = machine.batch;
    const ScratchLayout& at = level.scratch;
    const Extent& grid = level.grid;

    // The images will overwrite the level before's parameters.
    if (!level.refine.empty()) machine.apply(Gate::All, level.refine, Source::Kept, at.between);
    machine.shrink(plan, level);
    const auto& scale = level.pixelsPerMm;
    machine.forEach(Gate::All, grid.columns, grid.rows * grid.slices,
                    KeepImages{batch, level.kept, at.images, grid, {scale[0], scale[1], scale[2]}});

    const KeptLayout& kept = level.kept;
    machine.clear(kept.cleared, kept.end);
    if (plan.hasPrior || !level.refine.empty()) {
        machine.forEach(Gate::All, level.shape.nodes, level.shape.components,
                        SetTrial{batch, level.shape, plan.hasPrior ? kept.prior : at.refined,
                                 plan.hasPrior, kept.trial});
    }
    machine.forEach(Gate::All, 1, 1, ResetState{batch});
}

/// A shrink() for any level.
template <class Machine>
void shrinkByBands(Machine& machine, const Plan& plan, const Level& level) {
    machine.forEach(Gate::All, static_cast<int>(plan.extent.size()), 2,
                    LoadFrames{machine.batch, plan.extent.size(), level.scratch.frames});
    machine.apply(Gate::All, level.shrink, Source::Scratch, level.scratch.between);
}

/// A compare() for any lattice. It needs linearise<Axes>(linearisation), which applies
/// pixelTerms().
template <int Axes, class Machine>
void compareByBands(Machine& machine, const Level& level) {
    machine.apply(Gate::Active, level.expand, Source::Kept, level.scratch.between);
    machine.template linearise<Axes>(Linearisation::of(machine.batch, level));
}

/// The assemble() that goes with it, up to the stage that it returns.
template <class Machine>
PackMatrix productsByBands(Machine& machine, const Level& level) {
    machine.apply(Gate::Moved, level.gather, Source::Scratch, level.scratch.between);
    machine.apply(Gate::Moved, level.products, Source::Scratch, level.scratch.between);
    const auto& axes = level.lattice.axes;
    const auto& strides = level.productStrides;
    return {machine.batch,
            level.shape,
            level.scratch.products,
            level.products[0].outputs(),
            static_cast<int>(level.products.size()) / level.shape.planes(),
            level.kept.matrix,
            {axes[0].nodes, axes[1].nodes, axes[2].nodes},
            {strides[0], strides[1], strides[2]}};
}

template <int Components, class Machine>
void stepLattice(Machine& machine, const Plan& plan, const Level& level, int step) {
    const LatticeStep<Components> work{machine.batch,
                                       level.shape,
                                       level.kept,
                                       level.scratch,
                                       plan.rule,
                                       level.grid,
                                       level.lattice.dimensions,
                                       plan.hasPrior,
                                       step,
                                       step == level.firstStep,
                                       step == level.firstStep + level.iterations};
    machine.compare(level, !work.last);
    machine.judge(work);
    if (work.last) return;
    machine.assemble(level);
    machine.propose(level, work);
}

/// Evaluates the trial parameters, judges them, and finds the next.
template <class Machine>
void takeStep(Machine& machine, const Plan& plan, int step) {
    const Level& level = plan.levelOf(step);
    if (step == level.firstStep) beginLevel(machine, plan, level);
    switch (level.shape.components) {
        case 1:
            return stepLattice<1>(machine, plan, level, step);
        case 2:
            return stepLattice<2>(machine, plan, level, step);
        default:
            return stepLattice<3>(machine, plan, level, step);
    }
}

}  // namespace myofield::motion
