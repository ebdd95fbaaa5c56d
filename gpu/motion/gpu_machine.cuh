#pragma once

#include "core/motion/solver/iteration.hpp"
#include "gpu/motion/band_pass.cuh"
#include "gpu/motion/teams.cuh"
#include "gpu/runtime/launch.cuh"

namespace myofield::motion {

template <class Stage>
__global__ void stageKernel(Stage stage, Gate gate, unsigned columns, unsigned count) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    const auto pair = static_cast<int>(blockIdx.y);
    if (i >= count || !stage.batch.passes(pair, gate)) return;
    stage(pair, static_cast<int>(i % columns), static_cast<int>(i / columns));
}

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

enum class LatticeWork { Judge, Propose };

template <LatticeWork Work, class Step, class Scope>
__device__ void workOnLattice(const Step& step, Scope scope, int pair) {
    if (!step.batch.passes(pair, Gate::Active)) return;
    GpuTeam<Scope> team{scope};
    if constexpr (Work == LatticeWork::Judge) {
        step.judge(team, pair);
    } else {
        step.propose(team, pair, step.batch.kept(pair));
    }
}

template <LatticeWork Work, class Step>
__global__ void __launch_bounds__(1024) latticeInBlocksKernel(const __grid_constant__ Step step) {
    workOnLattice<Work>(step, BlockScope(), static_cast<int>(blockIdx.x));
}

/// Proposes from a copy of the pair's vectors and matrix in shared memory. The step's layout starts
/// at that copy, which is of the kept arrays from `first` on.
template <class Step>
__global__ void __launch_bounds__(1024)
    proposeInSharedKernel(const __grid_constant__ Step step, std::size_t first) {
    extern __shared__ float4 copy[];
    const auto pair = static_cast<int>(blockIdx.x);
    if (!step.batch.passes(pair, Gate::Active)) return;
    auto* arrays = reinterpret_cast<float4*>(step.batch.kept(pair) + first);
    GpuTeam<BlockScope> team;
    const auto size = static_cast<int>(step.kept.end / 4);
    team.forEach(size, [=](int i) { copy[i] = arrays[i]; });
    step.propose(team, pair, reinterpret_cast<float*>(copy));
    // Only the fold barrier, which a scalar potential lacks, changes the matrix.
    team.forEach(step.shape.components > 1 ? size : static_cast<int>(step.kept.matrix / 4),
                 [=](int i) { arrays[i] = copy[i]; });
}

template <class Step>
struct GridWork {
    Step step;
    float* partials;
};

template <LatticeWork Work, class Step>
__global__ void latticeInGridKernel(const __grid_constant__ GridWork<Step> work) {
    workOnLattice<Work>(work.step, GridScope{work.partials}, 0);
}

/// Runs the stages of iteration.hpp for all pairs of a batch at once.
struct GpuMachine {
    static constexpr int mostGridBlocks = 1024;

    BatchView batch;
    unsigned pairs = 0;
    const BandGroup* groups = nullptr;
    const float* weights = nullptr;
    float* partials = nullptr;  ///< 2 x mostGridBlocks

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

    template <class Step>
    void judge(const Step& step) const {
        onLattice<LatticeWork::Judge>(step);
    }

    template <class Step>
    void propose(const Step& step) const {
        const cudaDeviceProp& device = gpu::deviceProperties();
        constexpr std::size_t reductionBytes = 1024;
        const std::size_t room = device.sharedMemPerBlockOptin - reductionBytes;
        Step local = step;
        local.kept = step.kept.fromCleared();
        const std::size_t bytes = local.kept.end * sizeof(float);
        if (bytes > room || crowded()) return onLattice<LatticeWork::Propose>(step);
        const auto kernel = proposeInSharedKernel<Step>;
        gpu::check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                        static_cast<int>(room)),
                   "reserving shared memory");
        kernel<<<pairs, blockSize(step.shape.nodes), bytes>>>(local, step.kept.cleared);
        gpu::checkLaunch("solving for the motion");
    }

private:
    bool crowded() const {
        return static_cast<int>(pairs) > gpu::deviceProperties().multiProcessorCount;
    }

    /// Smaller blocks let a multiprocessor hold two pairs.
    unsigned blockSize(int nodes) const {
        const unsigned rounds = gpu::blocksFor(nodes, crowded() ? 512 : 1024);
        return 32 * gpu::blocksFor(nodes, 32 * rounds);
    }

    template <LatticeWork Work, class Step>
    void onLattice(const Step& step) const {
        constexpr int mostNodesForABlock = 2048;
        const int nodes = step.shape.nodes;
        if (pairs == 1 && nodes > mostNodesForABlock) {
            constexpr int threads = 128;
            const auto kernel = latticeInGridKernel<Work, Step>;
            const int blocks = std::min({static_cast<int>(gpu::blocksFor(nodes, threads)),
                                         gpu::residentBlocks(kernel, threads), mostGridBlocks});
            gpu::launchCooperative(kernel, blocks, threads, 0, GridWork<Step>{step, partials},
                                   "solving for the motion");
            return;
        }
        latticeInBlocksKernel<Work><<<pairs, blockSize(nodes)>>>(step);
        gpu::checkLaunch("solving for the motion");
    }
};

}  // namespace myofield::motion
