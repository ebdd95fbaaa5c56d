#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/compute/gpu_device.hpp"

namespace myofield {

enum class BackendChoice { Auto, Cpu, Gpu };

/// Where a solver runs. Cheap to copy.
class Backend {
public:
    /// 0 threads means all that are available.
    static Backend cpu(int threads = 0);
    /// Auto falls back to the CPU and keeps the reason; Gpu throws an Error instead.
    static Backend select(BackendChoice choice, int threads = 0);
    /// The CPU, then the GPU if there is one.
    static std::vector<Backend> present(int threads = 0);

    /// The same device, with that many threads on the host.
    Backend withThreads(int threads) const;

    /// Null on the CPU.
    GpuDevice* gpu() const { return gpu_; }
    /// "cpu" or "gpu".
    std::string name() const { return gpu_ != nullptr ? "gpu" : "cpu"; }
    /// The card's name, or the count of CPU threads.
    std::string description() const;
    /// For work on the host, which a GPU back end has too.
    int threads() const { return threads_; }
    /// Why Auto chose the CPU; otherwise empty.
    const std::string& fallbackReason() const { return fallbackReason_; }

    /// A method's kernels on this back end. `Kernels` derives from KernelSet and has a static
    /// `name`, under which the GPU module registers its version, and a static `cpu(threads)`.
    template <class Kernels>
    std::unique_ptr<Kernels> kernels() const {
        if (gpu_ == nullptr) return Kernels::cpu(threads_);
        return std::unique_ptr<Kernels>(
            static_cast<Kernels*>(gpu_->kernels(Kernels::name).release()));
    }

private:
    Backend() = default;

    GpuDevice* gpu_ = nullptr;
    int threads_ = 1;
    std::string fallbackReason_;
};

}  // namespace myofield
