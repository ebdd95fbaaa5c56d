#pragma once

#include "core/motion/solver/batch.hpp"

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
    __host__ __device__ std::size_t threads() const {
        return static_cast<std::size_t>(inner) * groupCount() * outer;
    }
};

/// A thread makes one group's four outputs. The grid is [element, operator, pair].
__global__ void bandPassKernel(const __grid_constant__ BandPass pass) {
    const int pair = static_cast<int>(blockIdx.z);
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    if (thread >= pass.threads() || !pass.batch.passes(pair, pass.gate)) return;
    const unsigned lane = thread % pass.inner;
    const unsigned index = thread / pass.inner % pass.groupCount();
    const std::size_t line = thread / pass.inner / pass.groupCount();

    const BandGroup group = pass.groups[pass.firstGroup[blockIdx.y] + index];
    const auto* __restrict__ weights =
        reinterpret_cast<const float4*>(pass.weights + group.weights);
    const float* __restrict__ in =
        (pass.fromKept ? pass.batch.kept(pair) : pass.batch.scratch(pair)) + pass.from[blockIdx.y] +
        (line * pass.inputs + group.first) * pass.inner + lane;
    float sums[4] = {};
#pragma unroll 8
    for (int i = 0; i < group.count; ++i) {
        const float value = __ldg(in + i * pass.inner);
        const float4 weight = __ldg(weights + i);
        sums[0] += weight.x * value;
        sums[1] += weight.y * value;
        sums[2] += weight.z * value;
        sums[3] += weight.w * value;
    }

    float* out = pass.batch.scratch(pair) + pass.to[blockIdx.y] +
                 (line * pass.outputs + 4 * index) * pass.inner + lane;
    const int count = min(4, pass.outputs - 4 * static_cast<int>(index));
    if (pass.inner == 1 && count == 4 &&
        reinterpret_cast<std::uintptr_t>(out) % sizeof(float4) == 0) {
        *reinterpret_cast<float4*>(out) = {sums[0], sums[1], sums[2], sums[3]};
        return;
    }
#pragma unroll
    for (int j = 0; j < 4; ++j) {
        if (j < count) out[j * pass.inner] = sums[j];
    }
}

}  // namespace myofield::motion
