#pragma once

#include <cuda_runtime.h>

namespace myofield::gpu {

struct Sum {
    template <class T>
    __device__ T operator()(T a, T b) const {
        return a + b;
    }
};

/// Unlike fmax, keeps a NaN.
struct Max {
    template <class T>
    __device__ T operator()(T a, T b) const {
        return a > b || a != a ? a : b;
    }
};

/// All 32 lanes call it, and all get the result.
template <class T, class Combine = Sum>
__device__ T warpReduce(T value, Combine combine = {}) {
    for (int lanes = 16; lanes > 0; lanes /= 2) {
        value = combine(value, __shfl_xor_sync(0xFFFFFFFFU, value, lanes));
    }
    return value;
}

/// All threads of a block of whole warps call it, and all get the result. The order is fixed, so
/// sums repeat exactly.
template <class T, class Combine = Sum>
__device__ T blockReduce(T value, Combine combine = {}) {
    __shared__ T partial[32];
    const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    const unsigned warps = blockDim.x * blockDim.y * blockDim.z / 32;
    value = warpReduce(value, combine);
    __syncthreads();  // an earlier call may still be reading
    if (thread % 32 == 0) partial[thread / 32] = value;
    __syncthreads();
    value = partial[0];
    for (unsigned warp = 1; warp < warps; ++warp) value = combine(value, partial[warp]);
    return value;
}

}  // namespace myofield::gpu
