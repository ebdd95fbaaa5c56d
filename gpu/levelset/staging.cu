#include "gpu/levelset/staging.cuh"

#include <algorithm>
#include <mutex>

#include "gpu/runtime/memory.cuh"

namespace myofield::levelset {
namespace {

constexpr std::size_t stageBytes = std::size_t{16} << 20;

/// Calls `move(stage, offset, bytes)` for each part. Returns false if the copy is too small to
/// gain, or the system will not pin memory.
template <class Move>
bool moveInStages(std::size_t bytes, const Move& move) {
    if (bytes < stageBytes / 4) return false;
    // Pinning is slow, so the buffer stays until the process ends.
    static void* const stage = [] {
        void* pinned = nullptr;
        if (cudaMallocHost(&pinned, stageBytes) == cudaSuccess) return pinned;
        cudaGetLastError();
        return static_cast<void*>(nullptr);
    }();
    if (stage == nullptr) return false;
    static std::mutex inUse;
    const std::scoped_lock lock(inUse);
    for (std::size_t offset = 0; offset < bytes; offset += stageBytes) {
        move(stage, offset, std::min(stageBytes, bytes - offset));
    }
    return true;
}

}  // namespace

void uploadStaged(void* device, const void* host, std::size_t bytes, const HostCopy& copy) {
    const auto move = [&](void* stage, std::size_t offset, std::size_t part) {
        copy(stage, static_cast<const char*>(host) + offset, part);
        gpu::copyToDevice(static_cast<char*>(device) + offset, stage, part);
    };
    if (!moveInStages(bytes, move)) gpu::copyToDevice(device, host, bytes);
}

void downloadStaged(void* host, const void* device, std::size_t bytes, const HostCopy& copy) {
    const auto move = [&](void* stage, std::size_t offset, std::size_t part) {
        gpu::copyToHost(stage, static_cast<const char*>(device) + offset, part);
        copy(static_cast<char*>(host) + offset, stage, part);
    };
    if (!moveInStages(bytes, move)) gpu::copyToHost(host, device, bytes);
}

}  // namespace myofield::levelset
