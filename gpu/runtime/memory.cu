#include "gpu/runtime/memory.cuh"

#include <algorithm>
#include <cstdint>
#include <mutex>

#include "core/base/stopwatch.hpp"
#include "gpu/runtime/staging.hpp"

namespace myofield::gpu {
namespace {

struct Ledger {
    std::mutex mutex;
    std::size_t held = 0;
    std::size_t peak = 0;
    std::size_t limit = 0;
} ledger;

thread_local double copySeconds = 0;

void timedCopy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind direction) {
    if (bytes == 0) return;
    synchronize();  // waiting for earlier kernels is not transfer time
    const Stopwatch copying;
    check(cudaMemcpyAsync(to, from, bytes, direction), "copying data");
    synchronize();
    copySeconds += copying.seconds();
}

}  // namespace

void preparePool() {
    cudaMemPool_t pool = nullptr;
    std::uint64_t keptBytes = std::uint64_t{2} << 30;
    check(cudaDeviceGetDefaultMemPool(&pool, 0), "preparing its memory");
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keptBytes),
          "preparing its memory");
}

void* allocate(std::size_t bytes) {
    if (bytes == 0) return nullptr;
    const std::scoped_lock lock(ledger.mutex);
    void* memory = nullptr;
    const cudaError_t status = ledger.limit > 0 && ledger.held + bytes > ledger.limit
                                   ? cudaErrorMemoryAllocation
                                   : cudaMallocAsync(&memory, bytes, cudaStreamPerThread);
    if (status != cudaSuccess) {
        const double megabytes = static_cast<double>(bytes) / 1e6;
        check(status,
              concat("allocating ", fixed(megabytes, 1), " MB; the CPU back end needs none of it")
                  .c_str());
    }
    ledger.held += bytes;
    ledger.peak = std::max(ledger.peak, ledger.held);
    return memory;
}

void release(void* memory, std::size_t bytes) noexcept {
    if (memory == nullptr) return;
    cudaFreeAsync(memory, cudaStreamPerThread);
    const std::scoped_lock lock(ledger.mutex);
    ledger.held -= bytes;
}

void copyToDevice(void* device, const void* host, std::size_t bytes) {
    timedCopy(device, host, bytes, cudaMemcpyHostToDevice);
}

void copyToHost(void* host, const void* device, std::size_t bytes) {
    timedCopy(host, device, bytes, cudaMemcpyDeviceToHost);
}

double transferSeconds() {
    return copySeconds + stagedSeconds();
}

std::size_t takePeakBytes() {
    const std::scoped_lock lock(ledger.mutex);
    return std::exchange(ledger.peak, ledger.held);
}

void limitMemory(std::size_t bytes) {
    const std::scoped_lock lock(ledger.mutex);
    ledger.limit = bytes;
}

}  // namespace myofield::gpu
