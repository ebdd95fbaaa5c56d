#pragma once

#include "core/base/registry.hpp"
#include "core/compute/gpu_device.hpp"

namespace myofield::gpu {

struct KernelFactory {
    std::string name;
    std::unique_ptr<KernelSet> (*make)();
};

/// One of these at namespace scope offers the GPU version of a method's kernel interface.
template <class Kernels>
struct Provide : Registry<KernelFactory>::Add {
    Provide()
        : Add({std::string(Kernels::name),
               []() -> std::unique_ptr<KernelSet> { return std::make_unique<Kernels>(); }}) {}
};

}  // namespace myofield::gpu
