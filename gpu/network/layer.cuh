#pragma once

#include "core/methods/network/weights.hpp"
#include "gpu/network/features.cuh"
#include "gpu/runtime/memory.cuh"

namespace myofield::network::cuda {

enum class Kind {
    Square,   ///< 3 x 3, and ReLU
    Strided,  ///< the same at every second pixel
    Mix,      ///< 1 x 1 over a slice and its neighbours, added to the slice, and ReLU
    Point,    ///< 1 x 1, without ReLU
};

struct LayerKernel;

/// A convolution on the tensor cores.
class Layer {
public:
    Layer() = default;
    Layer(const Convolution& convolution, Kind kind, bool portable);

    void run(const Features& in, const Features& out, const Batch& batch) const;

private:
    Kind kind_ = Kind::Square;
    const LayerKernel* kernel_ = nullptr;
    gpu::DeviceBuffer<__half> weights_;
    gpu::DeviceBuffer<float> biases_;
};

/// Adds each coarse pixel to the four pixels of `fine` that it covers.
void addUpsampled(const Features& coarse, const Features& fine, const Batch& batch);

gpu::DeviceBuffer<__half> uploadAsHalves(const std::vector<float>& values);

}  // namespace myofield::network::cuda
