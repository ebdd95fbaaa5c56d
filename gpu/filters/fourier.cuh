#pragma once

#include <cufft.h>

#include <memory>

#include "gpu/runtime/memory.cuh"

namespace myofield::filters {

/// cuFFT's real 2D transforms of `count` images. A spectrum has rows x (columns / 2 + 1) values.
/// Neither direction divides by the size. Planning takes longer than transforming, so recent plans
/// are kept for the next object of the same shape.
class GpuFourier {
public:
    GpuFourier(int columns, int rows, int count);
    GpuFourier(const GpuFourier&) = delete;
    GpuFourier& operator=(const GpuFourier&) = delete;
    ~GpuFourier();

    void forward(float* images, float2* spectra) const;
    /// Overwrites the spectra too.
    void inverse(float2* spectra, float* images) const;

    struct Plans;

private:
    std::unique_ptr<Plans> plans_;
    gpu::DeviceBuffer<char> workArea_;
};

}  // namespace myofield::filters
