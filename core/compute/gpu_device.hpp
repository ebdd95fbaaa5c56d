#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace myofield {

/// The base of each method's interface to its kernels. See Backend::kernels.
class KernelSet {
public:
    virtual ~KernelSet() = default;
};

/// What the GPU module offers to the program that loads it.
class GpuDevice {
public:
    virtual ~GpuDevice() = default;

    virtual std::string name() const = 0;
    virtual std::unique_ptr<KernelSet> kernels(std::string_view name) = 0;
    /// All the time that the calling thread has spent copying to and from the device.
    virtual double transferSeconds() const = 0;
    /// The most that our own buffers have held since the last call.
    virtual std::size_t takePeakBytes() = 0;
    /// Makes allocations fail beyond `bytes` in all; 0 lifts the limit.
    virtual void limitMemory(std::size_t bytes) = 0;
};

/// The module's one entry, `myofieldOpenGpu`. It returns a device that has run a kernel and lives
/// until the process ends, or null with the reason in `problem`.
using OpenGpu = GpuDevice* (*)(const char* buildId, char* problem, std::size_t problemSize);

/// A digest of the headers that the program and the module share.
const char* buildId();

}  // namespace myofield
