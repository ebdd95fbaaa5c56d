#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "core/compute/small_card.hpp"
#include "gpu/runtime/kernel_registry.cuh"
#include "gpu/runtime/launch.cuh"
#include "gpu/runtime/memory.cuh"

namespace myofield::gpu {
namespace {

__global__ void answerProbe(int* answer, int question) {
    *answer = question + 1;
}

class CudaDevice final : public GpuDevice {
public:
    CudaDevice() {
        int devices = 0;
        const cudaError_t status = cudaGetDeviceCount(&devices);
        if (status != cudaSuccess) fail(cudaGetErrorString(status));
        // A thread that waits for the card lets others have its core, as a batch's loaders need.
        check(cudaSetDeviceFlags(cudaDeviceScheduleYield), "starting");
        preparePool();

        // A card can be listed and still be unable to run this module's code.
        DeviceBuffer<int> answer(1);
        answerProbe<<<1, 1>>>(answer.data(), 41);
        checkLaunch("running a first kernel");
        if (answer.download().front() != 42) fail("the GPU got a first kernel wrong");

        if (const char* text = std::getenv("MYOFIELD_GPU_MEMORY_MB")) {
            const double megabytes = parseNumber(text).value_or(0);
            if (!(megabytes > 0 && megabytes < 1e9)) {
                fail("MYOFIELD_GPU_MEMORY_MB must be a positive number, not '", text, "'");
            }
            gpu::limitMemory(static_cast<std::size_t>(megabytes * 1e6));
        }
    }

    std::string name() const override { return deviceProperties().name; }

    std::unique_ptr<KernelSet> kernels(std::string_view name) override {
        const KernelFactory* factory = Registry<KernelFactory>::find(name);
        if (factory == nullptr) fail("the GPU module has no kernels named '", name, "'");
        return factory->make();
    }

    double transferSeconds() const override { return gpu::transferSeconds(); }
    std::size_t takePeakBytes() override { return gpu::takePeakBytes(); }
    void limitMemory(std::size_t bytes) override { gpu::limitMemory(bytes); }
};

std::atomic<int> imitations = 0;

class ImitatedCard final : public SmallCard {
public:
    ImitatedCard() { ++imitations; }
    ~ImitatedCard() override { --imitations; }
};

const Provide<ImitatedCard> provideSmallCard;

cudaDeviceProp asTuring(cudaDeviceProp card) {
    card.major = 7;
    card.minor = 5;
    card.sharedMemPerMultiprocessor = card.sharedMemPerBlockOptin = 64 << 10;
    // Work that is split to fit the card's memory then crosses its seams.
    card.totalGlobalMem = 1 << 20;
    return card;
}

}  // namespace

const cudaDeviceProp& deviceProperties() {
    static const cudaDeviceProp properties = [] {
        cudaDeviceProp read{};
        check(cudaGetDeviceProperties(&read, 0), "reading its properties");
        return read;
    }();
    static const cudaDeviceProp imitated = asTuring(properties);
    return imitations > 0 ? imitated : properties;
}

}  // namespace myofield::gpu

extern "C" __attribute__((visibility("default"))) myofield::GpuDevice* myofieldOpenGpu(
    const char* buildId, char* problem, std::size_t problemSize) {
    try {
        if (std::strcmp(buildId, myofield::buildId()) != 0) {
            myofield::fail("the GPU module comes from another build of Myofield");
        }
        static myofield::gpu::CudaDevice device;
        return &device;
    } catch (const std::exception& error) {
        std::snprintf(problem, problemSize, "%s", error.what());
        return nullptr;
    }
}
