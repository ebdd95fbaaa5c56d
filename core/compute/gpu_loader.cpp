#include "core/compute/gpu_loader.hpp"

#include <dlfcn.h>

#include <array>
#include <filesystem>
#include <future>

#include "core/base/text.hpp"
#include "core/compute/installation.hpp"

namespace myofield {
namespace {

/// Starts the driver, and makes the first card's context while the module loads. If either fails,
/// the module meets the same failure and reports it.
std::future<void> startDriver(void* driver) {
    const auto initialise = reinterpret_cast<int (*)(unsigned)>(dlsym(driver, "cuInit"));
    const auto retainContext =
        reinterpret_cast<int (*)(void**, int)>(dlsym(driver, "cuDevicePrimaryCtxRetain"));
    const bool started = initialise != nullptr && retainContext != nullptr && initialise(0) == 0;
    return std::async(std::launch::async, [=] {
        void* context = nullptr;
        if (started) retainContext(&context, 0);
    });
}

GpuStatus loadGpuModule() {
    std::error_code ignored;
    const std::filesystem::path module = installFolder() / "lib/myofield/myofield-gpu.so";
    if (!std::filesystem::exists(module, ignored)) {
        return {nullptr, "this copy of Myofield was built without CUDA"};
    }
    // Asked first, so that a machine without a card does not load the large CUDA libraries.
    void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
    if (driver == nullptr) return {nullptr, "no NVIDIA driver is installed"};
    const std::future<void> starting = startDriver(driver);
    void* library = dlopen(module.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* entry = library != nullptr ? dlsym(library, "myofieldOpenGpu") : nullptr;
    if (entry == nullptr) return {nullptr, concat("the GPU module did not load: ", dlerror())};

    starting.wait();
    std::array<char, 512> problem{};
    GpuDevice* device = reinterpret_cast<OpenGpu>(entry)(buildId(), problem.data(), problem.size());
    return {device, problem.data()};
}

}  // namespace

const GpuStatus& gpuStatus() {
    static const GpuStatus status = loadGpuModule();
    return status;
}

}  // namespace myofield
