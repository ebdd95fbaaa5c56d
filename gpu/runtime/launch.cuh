#pragma once

#include <algorithm>
#include <cstddef>

#include "gpu/runtime/check.cuh"

namespace myofield::gpu {

const cudaDeviceProp& deviceProperties();

constexpr unsigned blocksFor(std::size_t items, unsigned perBlock) {
    return static_cast<unsigned>((items + perBlock - 1) / perBlock);
}

/// For launch bounds: the `wanted` blocks on a multiprocessor, or as many as Turing's holds.
constexpr int blocksThatFit([[maybe_unused]] int threads, int wanted) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
    return std::min(wanted, 1024 / threads);
#else
    return wanted;
#endif
}

template <class Work>
__global__ void forEachKernel(std::size_t count, Work work) {
    const std::size_t i = static_cast<std::size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < count) work(i);
}

/// Calls the device function `work(i)` for each i below `count`.
template <class Work>
void forEach(std::size_t count, const char* doing, Work work) {
    if (count == 0) return;
    forEachKernel<<<blocksFor(count, 256), 256>>>(count, work);
    checkLaunch(doing);
}

/// How many blocks of `kernel` the device holds at once: the most for a cooperative launch.
template <class Kernel>
int residentBlocks(Kernel kernel, int threads, std::size_t sharedBytes = 0) {
    int perMultiprocessor = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&perMultiprocessor, kernel, threads,
                                                        sharedBytes),
          "sizing a launch");
    return perMultiprocessor * deviceProperties().multiProcessorCount;
}

/// Launches a kernel of one argument whose blocks may wait for each other.
template <class Argument>
void launchCooperative(void (*kernel)(Argument), dim3 blocks, dim3 threads, std::size_t sharedBytes,
                       Argument argument, const char* doing) {
    void* arguments[] = {&argument};
    check(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(kernel), blocks, threads, arguments,
                                      sharedBytes, cudaStreamPerThread),
          doing);
}

}  // namespace myofield::gpu
