#include "core/compute/backend.hpp"

#include "core/base/error.hpp"
#include "core/compute/gpu_loader.hpp"
#include "core/compute/parallel.hpp"

namespace myofield {

Backend Backend::cpu(int threads) {
    Backend backend;
    backend.threads_ = threads > 0 ? threads : availableThreads();
    return backend;
}

Backend Backend::select(BackendChoice choice, int threads) {
    Backend backend = cpu(threads);
    if (choice == BackendChoice::Cpu) return backend;
    const GpuStatus& status = gpuStatus();
    if (status.device == nullptr && choice == BackendChoice::Gpu) {
        fail("no GPU is available: ", status.problem);
    }
    backend.gpu_ = status.device;
    backend.fallbackReason_ = status.problem;
    return backend;
}

std::vector<Backend> Backend::present(int threads) {
    std::vector<Backend> backends{cpu(threads)};
    if (gpuStatus().device != nullptr) backends.push_back(select(BackendChoice::Gpu, threads));
    return backends;
}

Backend Backend::withThreads(int threads) const {
    Backend backend = *this;
    backend.threads_ = threads;
    return backend;
}

std::string Backend::description() const {
    if (gpu_ != nullptr) return gpu_->name();
    return concat("CPU, ", threads_, threads_ == 1 ? " thread" : " threads");
}

}  // namespace myofield
