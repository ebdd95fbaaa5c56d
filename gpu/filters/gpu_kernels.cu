#include "gpu/filters/gpu_kernels.cuh"

#include "gpu/filters/access.cuh"
#include "gpu/runtime/kernel_registry.cuh"
#include "gpu/runtime/staging.hpp"

namespace myofield::filters {
namespace {

constexpr int measureThreads = 1024;

/// Each block leaves its levels, with the sum in place of the mean.
template <class T>
__global__ void __launch_bounds__(measureThreads) measureKernel(Planes in, Levels* parts) {
    float low = INFINITY;
    float high = -INFINITY;
    double sum = 0;
    forEachPack(in.samples<const T>(), in.size(), [&](const auto& pack, std::size_t, int count) {
        float packSum = 0;
#pragma unroll
        for (int i = 0; i < 16 / sizeof(T); ++i) {
            const float value = pack.at[i];
            low = fminf(low, value);
            high = fmaxf(high, value);
            if (i < count) packSum += value;
        }
        sum += packSum;
    });
    low = -gpu::blockReduce(-low, gpu::Max());
    high = gpu::blockReduce(high, gpu::Max());
    sum = gpu::blockReduce(sum);
    if (threadIdx.x == 0) parts[blockIdx.x] = {low, high, sum};
}

const gpu::Provide<GpuKernels> provided;

}  // namespace

std::shared_ptr<void> GpuKernels::allocate(std::size_t bytes) {
    return {gpu::allocate(bytes), [bytes](void* memory) { gpu::release(memory, bytes); }};
}

void GpuKernels::copy(Planes in, void* out, Direction direction) {
    if (direction == Direction::FromHost) {
        return gpu::uploadStaged(out, in.data, in.bytes(), hostThreads_);
    }
    if (direction == Direction::ToHost) {
        return gpu::downloadStaged(out, in.data, in.bytes(), hostThreads_);
    }
    gpu::check(cudaMemcpyAsync(out, in.data, in.bytes(), cudaMemcpyDeviceToDevice),
               "copying an image");
}

Levels GpuKernels::measure(Planes in) {
    const gpu::DeviceBuffer<Levels> parts(streamingBlocks(in, measureThreads));
    withSample(in.type, [&]<class T>(T) {
        measureKernel<T><<<parts.size(), measureThreads>>>(in, parts.data());
    });
    gpu::checkLaunch("measuring an image");
    return combineLevels(parts.download(), in.size());
}

}  // namespace myofield::filters
