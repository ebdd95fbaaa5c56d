#pragma once

#include "core/methods/motion/solver/normal_equations.hpp"
#include "gpu/motion/register_team.cuh"
#include "gpu/motion/spline_team.cuh"
#include "gpu/runtime/launch.cuh"

namespace myofield::motion {

enum class LatticeWork { Judge, Propose };

template <LatticeWork Work, class Step, class Scope>
__device__ void workOnLattice(const Step& step, Scope scope, int pair) {
    if (!step.batch.passes(pair, Gate::Active)) return;
    GpuTeam<Scope> team{scope};
    if constexpr (Work == LatticeWork::Judge) {
        step.judge(team, pair);
    } else {
        step.propose(team, pair);
    }
}

template <LatticeWork Work, class Step>
__global__ void __launch_bounds__(1024) latticeInBlocksKernel(const __grid_constant__ Step step) {
    workOnLattice<Work>(step, BlockScope(), static_cast<int>(blockIdx.x));
}

/// Conjugate gradients work in shared memory; where that is short, the step stays a kept array.
template <bool Copied>
__global__ void __launch_bounds__(1024)
    proposeSplineKernel(const __grid_constant__ LatticeStep<2> step,
                        const __grid_constant__ SplineLayout layout) {
    extern __shared__ float4 room[];
    const auto pair = static_cast<int>(blockIdx.x);
    if (!step.batch.passes(pair, Gate::Active)) return;
    float* floats = reinterpret_cast<float*>(room);
    const int size = step.shape.vectorSize();
    const CgVectors vectors{Copied ? floats + 4 * size : step.batch.kept(pair) + step.kept.step,
                            floats, floats + size, floats + 2 * size, floats + 3 * size};
    SplineTeam<Copied> team{{}, layout, step.batch.kept(pair) + step.kept.matrix};
    team.forEach((Copied ? 5 : 4) * size / 4, [&](int i) { room[i] = {}; });
    step.completeEquations(team, pair);
    if constexpr (Copied) team.hold(floats + 5 * size);
    step.findTrial(team, pair, vectors);
}

__global__ void __launch_bounds__(RowBands::threads, 1)
    proposeInRegistersKernel(const __grid_constant__ LatticeStep<1> step, const RowBands* matrices,
                             int columns) {
    __shared__ float room[5][EightWarps::capacity];
    __shared__ RegisterTeam::Partials partials;
    const auto pair = static_cast<int>(blockIdx.x);
    if (!step.batch.passes(pair, Gate::Active)) return;
    RegisterTeam team(matrices[pair], partials, columns, step.shape.nodes / columns);
    team.takeShare(EightWarps::capacity, [&](int i) {
        for (auto& vector : room) vector[i] = 0;
    });
    team.scope.wait();
    const CgVectors vectors{room[0], room[1], room[2], room[3], room[4]};
    step.completeEquations(team, pair);
    step.findTrial(team, pair, vectors);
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

/// Judges and proposes for all pairs, each with as much of the device as its lattice can use.
struct LatticeSolver {
    static constexpr int mostGridBlocks = 1024;

    unsigned pairs = 0;
    float* partials = nullptr;  ///< 2 x mostGridBlocks
    RowBands* held = nullptr;   ///< for each pair, if they suit the lattice

    template <class Step>
    void judge(const Step& step) const {
        onLattice<LatticeWork::Judge>(step);
    }

    void propose(const Level& level, const LatticeStep<1>& step) const {
        if (held == nullptr) return onLattice<LatticeWork::Propose>(step);
        proposeInRegistersKernel<<<pairs, RowBands::threads>>>(step, held,
                                                               level.lattice.axes[0].nodes);
        gpu::checkLaunch("solving for the motion");
    }

    void propose(const Level& level, const LatticeStep<2>& step) const {
        constexpr std::size_t reductionBytes = 1024;
        const std::size_t room = gpu::deviceProperties().sharedMemPerBlockOptin - reductionBytes;
        const SplineLayout layout(level);
        const std::size_t vector = sizeof(float) * step.shape.vectorSize();
        const std::size_t withCopy = 5 * vector + sizeof(float) * layout.copySize();
        const bool copied = withCopy <= room;
        const std::size_t bytes = copied ? withCopy : 4 * vector;
        if (bytes > room || spread(layout.nodes)) return onLattice<LatticeWork::Propose>(step);
        const auto kernel = copied ? proposeSplineKernel<true> : proposeSplineKernel<false>;
        gpu::check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                        static_cast<int>(room)),
                   "reserving shared memory");
        kernel<<<pairs, blockSize(layout.nodes, 2 * bytes <= room), bytes>>>(step, layout);
        gpu::checkLaunch("solving for the motion");
    }

    void propose(const Level& /*level*/, const LatticeStep<3>& step) const {
        onLattice<LatticeWork::Propose>(step);
    }

private:
    /// Whether one large pair takes the whole device.
    bool spread(int nodes) const {
        constexpr int mostNodesForABlock = 2048;
        return pairs == 1 && nodes > mostNodesForABlock;
    }

    /// Smaller blocks let a multiprocessor hold two pairs, if it has the room and they are that
    /// many.
    unsigned blockSize(int nodes, bool roomForTwo = true) const {
        const bool crowded = static_cast<int>(pairs) > gpu::deviceProperties().multiProcessorCount;
        const unsigned rounds = gpu::blocksFor(nodes, crowded && roomForTwo ? 512 : 1024);
        return 32 * gpu::blocksFor(nodes, 32 * rounds);
    }

    template <LatticeWork Work, class Step>
    void onLattice(const Step& step) const {
        const int nodes = step.shape.nodes;
        if (spread(nodes)) {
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
