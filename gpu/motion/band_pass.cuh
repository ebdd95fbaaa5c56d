#pragma once

#include "core/methods/motion/solver/batch.hpp"
#include "gpu/motion/quads.cuh"
#include "gpu/runtime/launch.cuh"

namespace myofield::motion {

/// One axis of several separable operators of one size, for every pair.
struct BandPass {
    static constexpr int mostOperators = 9;

    BatchView batch;
    Gate gate;
    const BandGroup* groups;
    const float* weights;
    bool fromKept;
    int inputs;
    int outputs;
    unsigned inner;  ///< elements along the faster axes
    unsigned outer;
    int firstGroup[mostOperators];
    std::size_t from[mostOperators];
    std::size_t to[mostOperators];

    __host__ __device__ unsigned groupCount() const { return (outputs + 3) / 4; }

    // The grid's y is the operator and its z the pair.
    __device__ const BandGroup* operatorGroups() const { return groups + firstGroup[blockIdx.y]; }
    __device__ const float4* weightsOf(BandGroup group) const {
        return reinterpret_cast<const float4*>(weights + group.weights);
    }
    __device__ const float* in() const {
        const auto pair = static_cast<int>(blockIdx.z);
        return (fromKept ? batch.kept(pair) : batch.scratch(pair)) + from[blockIdx.y];
    }

    __device__ void store(float4 sums, std::size_t line, unsigned group, unsigned lane) const {
        float* out = batch.scratch(static_cast<int>(blockIdx.z)) + to[blockIdx.y] +
                     (line * outputs + 4 * group) * inner + lane;
        const int count = outputs - 4 * static_cast<int>(group);
        if (inner == 1 && count >= 4 &&
            reinterpret_cast<std::uintptr_t>(out) % sizeof(float4) == 0) {
            *reinterpret_cast<float4*>(out) = sums;
            return;
        }
        out[0] = sums.x;
        if (count > 1) out[inner] = sums.y;
        if (count > 2) out[2 * inner] = sums.z;
        if (count > 3) out[3 * inner] = sums.w;
    }
};

/// `Split` threads along y make one group's four outputs, each from a share of its inputs.
template <int Split>
__global__ void bandPassKernel(const __grid_constant__ BandPass pass) {
    if (!pass.batch.passes(static_cast<int>(blockIdx.z), pass.gate)) return;
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned lane = thread % pass.inner;
    const unsigned index = thread / pass.inner % pass.groupCount();
    const std::size_t line = thread / pass.inner / pass.groupCount();
    const bool needed = line < pass.outer;

    const BandGroup group = pass.operatorGroups()[index];
    const float4* weights = pass.weightsOf(group);
    const float* in = pass.in() + (line * pass.inputs + group.first) * pass.inner + lane;
    const int count = needed ? group.count : 0;
    float4 sums{};
#pragma unroll 8
    for (int i = static_cast<int>(threadIdx.y); i < count; i += Split) {
        addWeighted(sums, __ldg(weights + i), __ldg(in + i * pass.inner));
    }
    if constexpr (Split > 1) {
        __shared__ float4 shares[Split][32];
        shares[threadIdx.y][threadIdx.x] = sums;
        __syncthreads();
        if (threadIdx.y > 0) return;
        for (int share = 1; share < Split; ++share)
            addWeighted(sums, shares[share][threadIdx.x], 1);
    }
    if (needed) pass.store(sums, line, index, lane);
}

/// A small pass of long bands would wait on one load after another, so its sums are split.
inline void launchPass(const BandPass& pass, unsigned operators, unsigned pairs, int bandLength) {
    constexpr int split = 8;
    const std::size_t threads =
        static_cast<std::size_t>(pass.inner) * pass.groupCount() * pass.outer;
    const auto resident =
        static_cast<std::size_t>(gpu::deviceProperties().multiProcessorCount) * 1024;
    if (bandLength >= 8 * split && threads * operators * pairs < resident) {
        bandPassKernel<split>
            <<<dim3(gpu::blocksFor(threads, 32), operators, pairs), dim3(32, split)>>>(pass);
    } else {
        bandPassKernel<1><<<dim3(gpu::blocksFor(threads, 128), operators, pairs), 128>>>(pass);
    }
    gpu::checkLaunch("applying the motion's kernels");
}

}  // namespace myofield::motion
