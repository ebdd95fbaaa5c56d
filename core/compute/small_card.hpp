#pragma once

#include "core/compute/gpu_device.hpp"

namespace myofield {

/// While one of these lives, the GPU module takes its card for a Turing, the oldest that we
/// support, which has 64 KB of shared memory. A self-test can then run that card's paths on any
/// other. It holds for the whole process.
class SmallCard : public KernelSet {
public:
    static constexpr std::string_view name = "small-card";

    static std::unique_ptr<KernelSet> imitateOn(GpuDevice& device) { return device.kernels(name); }
};

}  // namespace myofield
