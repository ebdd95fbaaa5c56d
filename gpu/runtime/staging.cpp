#include "gpu/runtime/staging.hpp"

#include <array>
#include <cstring>
#include <list>
#include <mutex>
#include <vector>

#include "core/base/stopwatch.hpp"
#include "core/compute/parallel.hpp"
#include "gpu/runtime/memory.cuh"

#ifdef __SSE2__
#include <emmintrin.h>
#include <atomic>
#include <thread>
#endif

namespace myofield::gpu {
namespace {

constexpr std::size_t pieceBytes = std::size_t{64} << 10;
constexpr std::size_t stageCount = 4;
constexpr std::size_t worthStaging = std::size_t{1} << 20;

thread_local double secondsStaging = 0;

/// Nothing crosses the bus until the first stage is full, so one thread gets smaller ones. With the
/// driver's turn the larger make 64 items, which the usual counts of threads share evenly.
std::size_t stageBytesFor(int threads) {
    return (threads == 1 ? 16 : 63) * pieceBytes;
}

/// What is left in a core's cache, the bus must fetch from there, at two thirds of its speed.
void copyPastCache(void* aligned, const char* from, std::size_t bytes) {
    std::size_t done = 0;
#ifdef __SSE2__
    for (auto* to = static_cast<__m128i*>(aligned); done + sizeof *to <= bytes;
         done += sizeof *to) {
        // The processor's own prefetch stops at the end of each page.
        if (done % 64 == 0) _mm_prefetch(from + done + 4096, _MM_HINT_T1);
        _mm_stream_si128(to++, _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)));
    }
    _mm_sfence();
#endif
    std::memcpy(static_cast<char*>(aligned) + done, from + done, bytes - done);
}

struct Stage {
    char* memory = nullptr;
    cudaEvent_t crossed = nullptr;
};

/// The stages of one copy, and its stream. Any of the host's threads may queue a stage, so their
/// default streams will not do. Where the system will not pin memory, ordinary memory serves.
struct Stages {
    explicit Stages(std::size_t bytes) : stageBytes(bytes) {
        void* memory = nullptr;
        if (cudaMallocHost(&memory, stageCount * stageBytes) != cudaSuccess) {
            cudaGetLastError();
            ordinary.resize(stageCount * stageBytes);
            memory = ordinary.data();
        }
        for (std::size_t i = 0; i < stageCount; ++i) {
            all[i].memory = static_cast<char*>(memory) + i * stageBytes;
            check(cudaEventCreateWithFlags(&all[i].crossed, cudaEventDisableTiming),
                  "preparing to copy data");
        }
        check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "preparing to copy data");
    }

    std::size_t stageBytes;
    std::vector<char> ordinary;
    std::array<Stage, stageCount> all;
    cudaStream_t stream = nullptr;
};

/// Pinning is slow, so stages stay until the process ends. Copies that run at once each take a set.
class SpareStages {
public:
    static std::list<Stages> take(std::size_t stageBytes) {
        synchronize();  // waiting for earlier kernels is not transfer time
        std::list<Stages> taken;
        {
            const std::scoped_lock lock(mutex_);
            const auto spare = std::ranges::find(spares_, stageBytes, &Stages::stageBytes);
            if (spare != spares_.end()) taken.splice(taken.end(), spares_, spare);
        }
        if (taken.empty()) taken.emplace_back(stageBytes);
        return taken;
    }

    static void giveBack(std::list<Stages>& taken) {
        const std::scoped_lock lock(mutex_);
        spares_.splice(spares_.begin(), taken);
    }

private:
    static inline std::mutex mutex_;
    static inline std::list<Stages> spares_;
};

/// One copy.
class Transfer {
public:
    Transfer(std::size_t bytes, int threads) : bytes_(bytes), threads_(threads) {}
    ~Transfer() {
        cudaStreamSynchronize(stream_);  // after a failure, too
        SpareStages::giveBack(stages_);
        secondsStaging += watch_.seconds();
    }

    std::size_t stageBytes() const { return stages_.front().stageBytes; }
    const Stage& stageAt(std::size_t offset) const {
        return stages_.front().all[offset / stageBytes() % stageCount];
    }

    void send(void* to, const void* from, std::size_t offset, cudaMemcpyKind direction) const {
        check(cudaMemcpyAsync(to, from, bytesAt(offset), direction, stream_), "copying data");
        check(cudaEventRecord(stageAt(offset).crossed, stream_), "copying data");
    }

    /// Waits until the bus has finished with the stage.
    void await(std::size_t offset) const {
        check(cudaEventSynchronize(stageAt(offset).crossed), "copying data");
    }

    /// One thread calls `drive`, which talks to the driver, while the others begin on the pieces.
    template <class Drive>
    void workOn(std::size_t offset, const PieceWork& work, const Drive& drive) const {
        char* const memory = stageAt(offset).memory;
        const std::size_t bytes = bytesAt(offset);
        parallelFor(static_cast<int>((bytes + pieceBytes - 1) / pieceBytes) + 1, threads_,
                    [&](int i) {
                        if (i == 0) return drive();
                        const std::size_t first = (i - 1) * pieceBytes;
                        work(memory + first, offset + first, std::min(pieceBytes, bytes - first));
                    });
    }

private:
    std::size_t bytesAt(std::size_t offset) const {
        return std::min(stageBytes(), bytes_ - offset);
    }

    std::size_t bytes_;
    int threads_;
    std::list<Stages> stages_ = SpareStages::take(stageBytesFor(threads_));
    cudaStream_t stream_ = stages_.front().stream;
    Stopwatch watch_;
};

/// An upload that any threads may help with, and none has to wait at a barrier. They make few calls
/// to the driver, which would take them one at a time.
class SharedUpload {
public:
    SharedUpload(void* device, const void* host, std::size_t bytes, int threads)
        : transfer_(bytes, threads),
          device_(static_cast<char*>(device)),
          host_(static_cast<const char*>(host)),
          bytes_(bytes),
          turns_((bytes + transfer_.stageBytes() - 1) / transfer_.stageBytes()) {}

    /// Returns when no piece is left to take.
    void help() {
        try {
            for (std::size_t at = next_.fetch_add(pieceBytes); at < bytes_ && !failed_;
                 at = next_.fetch_add(pieceBytes))
                copyPiece(at);
        } catch (...) {
            failed_ = true;
            throw;
        }
    }
    /// After all help has returned.
    void finish() const {
        for (std::size_t i = 0; i < std::min(stageCount, turns_.size()); ++i)
            transfer_.await(i * transfer_.stageBytes());
    }

private:
    /// One filling of a stage.
    struct alignas(64) Turn {
        std::atomic<bool> open = false;
        std::atomic<std::size_t> filled = 0;
        std::atomic<bool> sent = false;
    };

    bool waitFor(const std::atomic<bool>& flag) const {
        while (!flag && !failed_) std::this_thread::yield();
        return flag;
    }

    void copyPiece(std::size_t at) {
        const std::size_t index = at / transfer_.stageBytes();
        const std::size_t first = index * transfer_.stageBytes();
        Turn& turn = turns_[index];
        if (at == first) {
            if (index >= stageCount) {
                if (!waitFor(turns_[index - stageCount].sent)) return;
                transfer_.await(first);
            }
            turn.open = true;
        }
        if (!waitFor(turn.open)) return;
        char* const memory = transfer_.stageAt(first).memory;
        const std::size_t bytes = std::min(pieceBytes, bytes_ - at);
        copyPastCache(memory + (at - first), host_ + at, bytes);
        if ((turn.filled += bytes) < std::min(transfer_.stageBytes(), bytes_ - first)) return;
        transfer_.send(device_ + first, memory, first, cudaMemcpyHostToDevice);
        turn.sent = true;
    }

    Transfer transfer_;
    char* device_;
    const char* host_;
    std::size_t bytes_;
    std::vector<Turn> turns_;
    std::atomic<std::size_t> next_ = 0;
    std::atomic<bool> failed_ = false;
};

}  // namespace

void uploadBeside(void* device, const void* host, std::size_t bytes, int threads,
                  const Crew::Lead& meanwhile) {
    // So many threads keep the bus full.
    constexpr int senders = 8;
    SharedUpload upload(device, host, bytes, threads);
    const auto help = [&](int) { upload.help(); };
    Crew::run(
        threads,
        [&](Crew& crew) {
            meanwhile(crew);
            crew.forEach(threads, help);
        },
        senders, help);
    upload.finish();
}

void uploadPieces(void* device, std::size_t bytes, int threads, const PieceWork& fill) {
    if (bytes == 0) return;
    const Transfer transfer(bytes, threads);
    const std::size_t stageBytes = transfer.stageBytes();
    const auto send = [&](std::size_t offset) {
        transfer.send(static_cast<char*>(device) + offset, transfer.stageAt(offset).memory, offset,
                      cudaMemcpyHostToDevice);
    };
    std::size_t offset = 0;
    for (; offset < bytes; offset += stageBytes) {
        transfer.workOn(offset, fill, [&] {
            if (offset > 0) send(offset - stageBytes);
            transfer.await(offset + stageBytes);
        });
    }
    send(offset - stageBytes);
    transfer.await(offset - stageBytes);
}

void downloadPieces(const void* device, std::size_t bytes, int threads, const PieceWork& drain) {
    const Transfer transfer(bytes, threads);
    const auto askFor = [&](std::size_t offset) {
        if (offset >= bytes) return;
        transfer.send(transfer.stageAt(offset).memory, static_cast<const char*>(device) + offset,
                      offset, cudaMemcpyDeviceToHost);
    };
    const std::size_t stageBytes = transfer.stageBytes();
    const std::size_t ahead = (stageCount - 1) * stageBytes;
    for (std::size_t offset = 0; offset < ahead; offset += stageBytes) askFor(offset);
    for (std::size_t offset = 0; offset < bytes; offset += stageBytes) {
        transfer.await(offset);
        transfer.workOn(offset, drain, [&] { askFor(offset + ahead); });
    }
}

void uploadStaged(void* device, const void* host, std::size_t bytes, int threads) {
    if (bytes < worthStaging) return copyToDevice(device, host, bytes);
    uploadPieces(device, bytes, threads, [host](void* piece, std::size_t offset, std::size_t size) {
        copyPastCache(piece, static_cast<const char*>(host) + offset, size);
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
