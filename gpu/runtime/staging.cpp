#include "gpu/runtime/staging.hpp"

#include <array>
#include <cstring>
#include <mutex>
#include <vector>

#include "core/base/stopwatch.hpp"
#include "core/compute/parallel.hpp"
#include "gpu/runtime/memory.cuh"

namespace myofield::gpu {
namespace {

constexpr std::size_t pieceBytes = std::size_t{64} << 10;
constexpr std::size_t stageBytes = std::size_t{4} << 20;
constexpr std::size_t stageCount = 3;
constexpr std::size_t worthStaging = std::size_t{1} << 20;

thread_local double secondsStaging = 0;

struct Stage {
    char* memory = nullptr;
    cudaEvent_t crossed = nullptr;
};

/// Pinning is slow, so the stages stay until the process ends. Where the system will not pin
/// memory, ordinary memory serves.
const Stage& stageAt(std::size_t offset) {
    static const auto stages = [] {
        static std::vector<char> ordinary;
        void* memory = nullptr;
        if (cudaMallocHost(&memory, stageCount * stageBytes) != cudaSuccess) {
            cudaGetLastError();
            ordinary.resize(stageCount * stageBytes);
            memory = ordinary.data();
        }
        std::array<Stage, stageCount> made;
        for (std::size_t i = 0; i < stageCount; ++i) {
            made[i].memory = static_cast<char*>(memory) + i * stageBytes;
            check(cudaEventCreateWithFlags(&made[i].crossed, cudaEventDisableTiming),
                  "preparing to copy data");
        }
        return made;
    }();
    return stages[offset / stageBytes % stageCount];
}

/// One copy, which has the stages to itself while it lives.
class Transfer {
public:
    Transfer(std::size_t bytes, int threads) : bytes_(bytes), threads_(threads), lock_(turn()) {}
    ~Transfer() {
        cudaStreamSynchronize(cudaStreamPerThread);  // after a failure, too
        secondsStaging += watch_.seconds();
    }

    void send(void* to, const void* from, std::size_t offset, cudaMemcpyKind direction) const {
        check(cudaMemcpyAsync(to, from, bytesAt(offset), direction, cudaStreamPerThread),
              "copying data");
        check(cudaEventRecord(stageAt(offset).crossed, cudaStreamPerThread), "copying data");
    }

    /// Waits until the bus has finished with the stage.
    void workOn(std::size_t offset, const PieceWork& work) const {
        const Stage& stage = stageAt(offset);
        check(cudaEventSynchronize(stage.crossed), "copying data");
        const std::size_t bytes = bytesAt(offset);
        parallelFor(static_cast<int>((bytes + pieceBytes - 1) / pieceBytes), threads_, [&](int i) {
            const std::size_t first = i * pieceBytes;
            work(stage.memory + first, offset + first, std::min(pieceBytes, bytes - first));
        });
    }

private:
    static std::mutex& turn() {
        static std::mutex stagesInUse;
        synchronize();  // waiting for earlier kernels is not transfer time
        return stagesInUse;
    }

    std::size_t bytesAt(std::size_t offset) const { return std::min(stageBytes, bytes_ - offset); }

    std::size_t bytes_;
    int threads_;
    std::scoped_lock<std::mutex> lock_;
    Stopwatch watch_;
};

}  // namespace

void uploadPieces(void* device, std::size_t bytes, int threads, const PieceWork& fill) {
    const Transfer transfer(bytes, threads);
    for (std::size_t offset = 0; offset < bytes; offset += stageBytes) {
        transfer.workOn(offset, fill);
        transfer.send(static_cast<char*>(device) + offset, stageAt(offset).memory, offset,
                      cudaMemcpyHostToDevice);
    }
    synchronize();
}

void downloadPieces(const void* device, std::size_t bytes, int threads, const PieceWork& drain) {
    const Transfer transfer(bytes, threads);
    std::size_t asked = 0;
    for (std::size_t offset = 0; offset < bytes; offset += stageBytes) {
        for (; asked < std::min(bytes, offset + stageCount * stageBytes); asked += stageBytes) {
            transfer.send(stageAt(asked).memory, static_cast<const char*>(device) + asked, asked,
                          cudaMemcpyDeviceToHost);
        }
        transfer.workOn(offset, drain);
    }
}

void uploadStaged(void* device, const void* host, std::size_t bytes, int threads) {
    if (bytes < worthStaging) return copyToDevice(device, host, bytes);
    uploadPieces(device, bytes, threads, [host](void* piece, std::size_t offset, std::size_t size) {
        std::memcpy(piece, static_cast<const char*>(host) + offset, size);
    });
}

void downloadStaged(void* host, const void* device, std::size_t bytes, int threads) {
    if (bytes < worthStaging) return copyToHost(host, device, bytes);
    downloadPieces(device, bytes, threads,
                   [host](const void* piece, std::size_t offset, std::size_t size) {
                       std::memcpy(static_cast<char*>(host) + offset, piece, size);
                   });
}

double stagedSeconds() {
    return secondsStaging;
}

}  // namespace myofield::gpu
