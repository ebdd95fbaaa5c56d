#pragma once

#include <cooperative_groups.h>

#include "gpu/runtime/reduce.cuh"

// The Teams of core/methods/motion/solver/normal_equations.hpp.
namespace myofield::motion {

/// `Scope` gives a thread its rank, waits for the others, and combines a value from each.
template <class Scope>
struct GpuTeam {
    static constexpr int lanes = 1;
    using Lanes = float;
    Scope scope;

    __device__ static const float* lanesAt(const float* values) { return values; }
    __device__ static void store(float* to, float value) { *to = value; }
    __device__ static float total(float value) { return value; }

    __device__ bool leads() const { return scope.rank() == 0; }

    /// A scope that knows its most `rounds` gets them without a loop, so that they overlap.
    template <class Work>
    __device__ void takeShare(int count, Work work) const {
        if constexpr (requires { Scope::rounds; }) {
#pragma unroll
            for (int round = 0; round < Scope::rounds; ++round) {
                const int i = scope.rank() + round * scope.size();
                if (i < count) work(i);
            }
        } else {
            for (int i = scope.rank(); i < count; i += scope.size()) work(i);
        }
    }

    template <class Work>
    __device__ void forEach(int count, Work work) {
        takeShare(count, work);
        scope.wait();
    }

    template <class Work, class Combine = gpu::Sum>
    __device__ float sum(int count, Work work, Combine combine = {}) {
        float own = 0;
        takeShare(count, [&](int i) { own = combine(own, work(i)); });
        return scope.reduce(own, combine);
    }

    template <class Work>
    __device__ float sumRows(int count, Work work) {
        return sum(count, work);
    }

    template <class Work>
    __device__ float largest(int count, Work work) {
        return sum(count, work, gpu::Max());
    }
};

/// A block for each pair.
struct BlockScope {
    unsigned turn = 0;

    __device__ int rank() const { return static_cast<int>(threadIdx.x); }
    __device__ int size() const { return static_cast<int>(blockDim.x); }
    __device__ void wait() const { __syncthreads(); }

    /// Conjugate gradients wait on these sums, so two arrays taken in turn save gpu::blockReduce's
    /// second barrier.
    template <class Combine>
    __device__ float reduce(float value, Combine combine) {
        __shared__ float ofWarps[2][32];
        float* partials = ofWarps[turn++ % 2];
        const unsigned lane = threadIdx.x % 32;
        value = gpu::warpReduce(value, combine);
        if (lane == 0) partials[threadIdx.x / 32] = value;
        wait();
        return gpu::warpReduce(lane < blockDim.x / 32 ? partials[lane] : 0, combine);
    }
};

/// The whole device for one large pair. It needs a cooperative launch.
struct GridScope {
    float* partials;  ///< two for each block: a fast block may start the next sum while others read
    unsigned turn = 0;

    __device__ int rank() const { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }
    __device__ int size() const { return static_cast<int>(gridDim.x * blockDim.x); }
    __device__ void wait() const { cooperative_groups::this_grid().sync(); }

    template <class Combine>
    __device__ float reduce(float value, Combine combine) {
        float* ofBlocks = partials + (turn++ % 2) * gridDim.x;
        value = gpu::blockReduce(value, combine);
        if (threadIdx.x == 0) ofBlocks[blockIdx.x] = value;
        wait();
        value = 0;
        for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x) {
            value = combine(value, ofBlocks[block]);
        }
        return gpu::blockReduce(value, combine);
    }
};

}  // namespace myofield::motion
