#pragma once

#include "core/motion/solver/normal_equations.hpp"
#include "core/motion/solver/stages.hpp"

// The solver's steps, written once over a Machine, which runs each stage for the pairs of its
// `batch` that pass a gate:
//
//     forEach(gate, columns, rows, stage)
//     apply(gate, operators, source, between)   separable operators, into the scratch arrays
//     linearise<Axes>(linearisation)            pixelTerms(), and the cost of each row
//     judge(latticeStep), propose(latticeStep)
//
// Nothing here reads a result, so a GPU takes any number of steps without waiting for the host.
namespace myofield::motion {

enum class Source { Kept, Scratch };

template <class Machine>
void beginLevel(Machine& machine, const Plan& plan, const Level& level) {
    const BatchView& batch = machine.batch;
    const ScratchLayout& at = level.scratch;
    const Extent& grid = level.grid;
    const auto apply = [&](const std::vector<Separable>& ops, Source source = Source::Scratch) {
        machine.apply(Gate::All, ops, source, at.between);
    };

    // The images will overwrite the level before's parameters.
    if (!level.refine.empty()) apply(level.refine, Source::Kept);
    machine.forEach(Gate::All, static_cast<int>(plan.extent.size()), 2,
                    LoadFrames{batch, plan.extent.size(), at.frames});
    apply(level.shrink);
    const auto& scale = level.pixelsPerMm;
    machine.forEach(Gate::All, grid.columns, grid.rows * grid.slices,
                    KeepImages{batch, level.kept, at.images, grid, {scale[0], scale[1], scale[2]}});

    const KeptLayout& kept = level.kept;
    constexpr int line = 32;  // which divides every array's size
    machine.forEach(Gate::All, line, static_cast<int>((kept.end - kept.cleared) / line),
                    ClearKept{batch, kept.cleared, line});
    if (plan.hasPrior || !level.refine.empty()) {
        machine.forEach(Gate::All, level.shape.nodes, level.shape.components,
                        SetTrial{batch, level.shape, plan.hasPrior ? kept.prior : at.refined,
                                 plan.hasPrior, kept.trial});
    }
    machine.forEach(Gate::All, 1, 1, ResetState{batch});
}

template <int Components, class Machine>
void stepLattice(Machine& machine, const Plan& plan, const Level& level, int step) {
    const Lattice& lattice = level.lattice;
    const LatticeStep<Components> work{machine.batch,
                                       level.shape,
                                       level.kept,
                                       level.scratch,
                                       plan.rule,
                                       level.grid,
                                       lattice.dimensions,
                                       plan.hasPrior,
                                       step,
                                       step == level.firstStep,
                                       step == level.firstStep + level.iterations};
    machine.judge(work);
    if (work.last) return;

    machine.apply(Gate::Moved, level.gather, Source::Scratch, level.scratch.between);
    machine.apply(Gate::Moved, level.products, Source::Scratch, level.scratch.between);
    const auto& strides = level.productStrides;
    const PackMatrix pack{machine.batch,
                          level.shape,
                          level.scratch.products,
                          level.products[0].outputs(),
                          static_cast<int>(level.products.size()) / level.shape.planes(),
                          level.kept.matrix,
                          {lattice.axes[0].nodes, lattice.axes[1].nodes, lattice.axes[2].nodes},
                          {strides[0], strides[1], strides[2]}};
    machine.forEach(Gate::Moved, pack.nodes[0], pack.rows(), pack);
    machine.propose(work);
}

/// Evaluates the trial parameters, judges them, and finds the next.
template <class Machine>
void takeStep(Machine& machine, const Plan& plan, int step) {
    const Level& level = plan.levelOf(step);
    if (step == level.firstStep) beginLevel(machine, plan, level);

    machine.apply(Gate::Active, level.expand, Source::Kept, level.scratch.between);
    const auto& scale = level.pixelsPerMm;
    const Linearisation pixels{
        machine.batch, level.kept, level.scratch, level.grid, {scale[0], scale[1], scale[2]}};
    if (level.lattice.dimensions == 2) {
        machine.template linearise<2>(pixels);
    } else {
        machine.template linearise<3>(pixels);
    }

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
