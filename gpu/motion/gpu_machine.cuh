#pragma once

#include "core/methods/motion/solver/iteration.hpp"
#include "gpu/motion/assemble_potential.cuh"
#include "gpu/motion/assemble_spline.cuh"
#include "gpu/motion/band_pass.cuh"
#include "gpu/motion/compare_plane.cuh"
#include "gpu/motion/lattice_solver.cuh"
#include "gpu/motion/shrink_plane.cuh"

namespace myofield::motion {

template <class Stage>
__global__ void stageKernel(Stage stage, Gate gate, unsigned columns, unsigned count) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    const auto pair = static_cast<int>(blockIdx.y);
    if (i >= count || !stage.batch.passes(pair, gate)) return;
    stage(pair, static_cast<int>(i % columns), static_cast<int>(i / columns));
}

struct ClearQuads {
    BatchView batch;
    std::size_t from;

    __device__ void operator()(int pair, int i, int /*row*/) const {
        reinterpret_cast<float4*>(batch.kept(pair) + from)[i] = {};
    }
};

/// A block takes one row of one pair.
template <int Axes>
__global__ void lineariseKernel(Linearisation at) {
    const auto pair = static_cast<int>(blockIdx.y);
    if (!at.batch.passes(pair, Gate::Active)) return;
    const Extent grid = at.grid;
    const auto row = static_cast<int>(blockIdx.x);
    const std::size_t size = grid.size();
    const std::size_t first = static_cast<std::size_t>(row) * grid.columns;
    float* scratch = at.batch.scratch(pair);
    const float* field = scratch + at.scratch.field + first;
    const float* fixed = at.batch.kept(pair) + at.kept.fixed + first;
    const auto* moving = reinterpret_cast<const Texel*>(at.batch.kept(pair) + at.kept.moving);

    float cost = 0;
    for (int x = static_cast<int>(threadIdx.x); x < grid.columns;
         x += static_cast<int>(blockDim.x)) {
        const int index[3] = {x, row % grid.rows, row / grid.rows};
        float share[Axes];
        float slope[Axes];
        int corner = 0;
#pragma unroll
        for (int axis = Axes - 1; axis >= 0; --axis) {
            const AxisPlace place = at.placeOf(axis, index[axis], field[axis * size + x]);
            corner = corner * (axis == 0 ? grid.columns : grid.rows) + place.index;
            share[axis] = place.share;
            slope[axis] = place.inside;
        }
        const Texel texel = sampleTexel<Axes>(moving + corner, grid, share);
#pragma unroll
        for (int axis = 0; axis < Axes; ++axis) slope[axis] *= texel.lanes[1 + axis];
        cost += pixelTerms<Axes>(texel.lanes[0] - fixed[x], slope,
                                 scratch + at.scratch.terms + first + x, size);
    }
    cost = gpu::blockReduce(cost);
    if (threadIdx.x == 0) scratch[at.scratch.costs + row] = cost;
}

/// Runs the stages of iteration.hpp for all pairs of a batch at once.
struct GpuMachine : LatticeSolver {
    BatchView batch;
    const BandGroup* groups = nullptr;
    const float* weights = nullptr;
    const int* cellIndices = nullptr;
    const float* cellWeights = nullptr;

    template <class Stage>
    void forEach(Gate gate, int columns, int rows, const Stage& stage) const {
        const unsigned count = static_cast<unsigned>(columns) * rows;
        stageKernel<<<dim3(gpu::blocksFor(count, 256), pairs), 256>>>(stage, gate, columns, count);
        gpu::checkLaunch("preparing the motion's equations");
    }

    /// Passes along x cost most, so x is taken where the arrays are smallest: first from the kept
    /// parameters, and last from pixels.
    void apply(Gate gate, const std::vector<Separable>& ops, Source source,
               std::size_t between) const {
        const Separable& shape = ops.front();
        const int axes = shape.axes[2].skipped() ? 2 : 3;
        unsigned sizes[3] = {};
        for (int axis = 0; axis < 3; ++axis) sizes[axis] = shape.axes[axis].inputs;
        const bool expanding = source == Source::Kept;
        BandPass pass{batch, gate, groups, weights, expanding};
        for (int turn = 0; turn < axes; ++turn) {
            const int axis = expanding ? turn : axes - 1 - turn;
            pass.inputs = shape.axes[axis].inputs;
            pass.outputs = shape.axes[axis].outputs;
            pass.inner = pass.outer = 1;
            for (int other = 0; other < 3; ++other) {
                if (other != axis) (other < axis ? pass.inner : pass.outer) *= sizes[other];
            }
            sizes[axis] = pass.outputs;
            for (std::size_t i = 0; i < ops.size(); ++i) {
                pass.firstGroup[i] = ops[i].axes[axis].firstGroup;
                pass.from[i] = turn == 0 ? ops[i].from : pass.to[i];
                pass.to[i] = turn + 1 == axes ? ops[i].to : between;
                between += static_cast<std::size_t>(sizes[0]) * sizes[1] * sizes[2];
            }
            launchPass(pass, ops.size(), pairs, shape.axes[axis].longest);
            pass.fromKept = false;
        }
    }

    template <int Axes>
    void linearise(const Linearisation& pixels) const {
        const Extent& grid = pixels.grid;
        const unsigned threads = 32 * std::min(gpu::blocksFor(grid.columns, 64), 8U);
        lineariseKernel<Axes><<<dim3(grid.rows * grid.slices, pairs), threads>>>(pixels);
        gpu::checkLaunch("comparing the images");
    }

    void shrink(const Plan& plan, const Level& level) const {
        const ShrinkPlane pass{batch,
                               groups,
                               weights,
                               level.shrink[0].axes[0],
                               level.shrink[0].axes[1],
                               level.scratch.images};
        if (level.lattice.dimensions == 3 || !pass.launch(plan.bands, pairs))
            shrinkByBands(*this, plan, level);
    }

    void clear(std::size_t from, std::size_t to) const {
        forEach(Gate::All, static_cast<int>((to - from) / 4), 1, ClearQuads{batch, from});
    }

    void compare(const Level& level, bool forAssembly) const {
        if (level.lattice.dimensions == 3) return compareByBands<3>(*this, level);
        comparePlane(planeOf(level), pairs, forAssembly);
    }

    void assemble(const Level& level) const {
        if (level.lattice.dimensions == 3) {
            const PackMatrix pack = productsByBands(*this, level);
            return forEach(Gate::Moved, pack.nodes[0], pack.rows(), pack);
        }
        if (level.lattice.basis == Basis::SplineVector)
            return assembleSpline(planeOf(level), pairs);
        assemblePotential(planeOf(level), pairs, held);
    }

private:
    PlaneView planeOf(const Level& level) const {
        const auto along = [&](int axis) {
            const AxisCells& own = level.cells[axis];
            return CellView{cellIndices + own.cells, cellIndices + own.starts,
                            cellWeights + own.weights, level.lattice.axes[axis].nodes, own.widest};
        };
        return {Linearisation::of(batch, level), level.shape, level.planeEntries, along(0),
                along(1)};
    }
};

}  // namespace myofield::motion
