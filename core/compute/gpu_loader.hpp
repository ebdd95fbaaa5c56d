#pragma once

#include "core/compute/gpu_device.hpp"

namespace myofield {

struct GpuStatus {
    GpuDevice* device = nullptr;
    std::string problem;  ///< why there is no device
};

/// Loads the GPU module on the first call, which can take a second.
const GpuStatus& gpuStatus();

}  // namespace myofield
