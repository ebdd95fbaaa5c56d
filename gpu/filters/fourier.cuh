#pragma once

#include <cufft.h>

#include <memory>

#include "gpu/runtime/memory.cuh"

namespace myofield::filters {

/// cuFFT's transforms of `count` lines, one after another. Neither direction divides by the length.
/// Planning takes longer than transforming, so recent plans are kept for the next object of the
/// same shape.
class GpuFourier {
public:
    enum Kind { Real, Complex };

    GpuFourier(Kind kind, int length, int count);
    GpuFourier(const GpuFourier&) = delete;
    GpuFourier& operator=(const GpuFourier&) = delete;
    ~GpuFourier();

    /// A real line's spectrum has length / 2 + 1 values, which the inverse overwrites.
    void forward(float* lines, float2* spectra) const;
    void inverse(float2* spectra, float* lines) const;
    /// Complex lines, in place.
    void forward(float2* lines) const;
    void inverse(float2* lines) const;

    struct Plans;

private:
    std::unique_ptr<Plans> plans_;
    gpu::DeviceBuffer<char> workArea_;
};

}  // namespace myofield::filters
