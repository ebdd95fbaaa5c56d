#pragma once

#include <cuda_runtime.h>

#include "core/base/error.hpp"

// The module is compiled with one default stream per host thread, so launches name no stream and
// jobs on different threads do not wait for each other.
namespace myofield::gpu {

inline void check(cudaError_t status, const char* doing) {
    if (status == cudaSuccess) return;
    cudaGetLastError();  // or the next launch would report it again
    if (status == cudaErrorMemoryAllocation) fail("the GPU is out of memory while ", doing);
    fail("the GPU failed while ", doing, ": ", cudaGetErrorString(status));
}

inline void checkLaunch(const char* doing) {
    check(cudaGetLastError(), doing);
}

inline void synchronize() {
    check(cudaStreamSynchronize(cudaStreamPerThread), "running its kernels");
}

}  // namespace myofield::gpu
