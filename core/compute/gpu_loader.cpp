#include "core/compute/gpu_loader.hpp"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <filesystem>

#include "core/base/text.hpp"

namespace myofield {
namespace {

/// The program, or the library, that holds this code.
const char* ownFile() {
    Dl_info info{};
    void* found = nullptr;
    dladdr1(reinterpret_cast<void*>(&ownFile), &info, &found, RTLD_DL_LINKMAP);
    const auto* object = static_cast<const link_map*>(found);
    return object != nullptr && object->l_name[0] != '\0' ? object->l_name : "/proc/self/exe";
}

GpuStatus loadGpuModule() {
    std::error_code ignored;
    const std::filesystem::path module =
        std::filesystem::canonical(ownFile(), ignored).parent_path().parent_path() /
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
