#include "core/compute/gpu_loader.hpp"

#include <dlfcn.h>

#include <array>
#include <filesystem>

#include "core/base/text.hpp"

namespace myofield {
namespace {

GpuStatus loadGpuModule() {
    std::error_code ignored;
    const std::filesystem::path module =
        std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().parent_path() /
        "lib/myofield/myofield-gpu.so";
    if (!std::filesystem::exists(module, ignored)) {
        return {nullptr, "this copy of Myofield was built without CUDA"};
    }
    // Asked first, so that a machine without a card does not load the large CUDA libraries.
    if (dlopen("libcuda.so.1", RTLD_LAZY) == nullptr) {
        return {nullptr, "no NVIDIA driver is installed"};
    }
    void* library = dlopen(module.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* entry = library != nullptr ? dlsym(library, "myofieldOpenGpu") : nullptr;
    if (entry == nullptr) return {nullptr, concat("the GPU module did not load: ", dlerror())};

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
