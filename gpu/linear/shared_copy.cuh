#pragma once

#include <new>

namespace myofield::gpu {

/// In shared memory a value costs no registers, and outlasts the cache flush of each barrier. The
/// whole block calls it, once for each type.
template <class T>
__device__ const T& copyToShared(const T& value) {
    __shared__ alignas(T) char bytes[sizeof(T)];
    if (threadIdx.x == 0) new (bytes) T(value);
    __syncthreads();
    return *reinterpret_cast<const T*>(bytes);
}

}  // namespace myofield::gpu
