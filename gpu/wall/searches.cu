#include <map>
#include <mutex>

#include "core/methods/wall/kernels.hpp"
#include "core/methods/wall/steps/crescent_steps.hpp"
#include "core/methods/wall/steps/wall_steps.hpp"
#include "gpu/runtime/kernel_registry.cuh"
#include "gpu/runtime/launch.cuh"
#include "gpu/runtime/memory.cuh"
#include "gpu/runtime/staging.hpp"
#include "gpu/wall/sweep.cuh"
#include "gpu/wall/walk_back.cuh"

// A block does one whole search. Tasks and results are small and a study waits for some fifty
// batches in turn, so the kernels read and write them in the host's pinned memory.
namespace myofield::wall {
namespace {

constexpr std::size_t tasksAtOnce = 256;

__device__ constexpr Waves deviceWaves = makeWaves();

struct Crescent {
    Ring outline;
    bool found;
};

struct WallBlock {
    Exchange exchange;
    TeamMemory team;
    WallSpace space;
    WallTask task;
    Found found;
};

static_assert(sizeof(WallBlock) <= 99 * 1024, "the most that desktop cards give a block");

struct CrescentBlock {
    TeamMemory team;
    CrescentSpace space;
    CrescentTask task;
    Ring outline;
};

extern __shared__ float4 searchMemory[];

template <class T>
__device__ void copyTogether(const BlockTeam& team, const T& from, T& to) {
    static_assert(alignof(T) == sizeof(long long));
    team.each(sizeof(T) / sizeof(long long), [&](int i) {
        memcpy(__builtin_assume_aligned(reinterpret_cast<char*>(&to) + 8 * i, 8),
               __builtin_assume_aligned(reinterpret_cast<const char*>(&from) + 8 * i, 8), 8);
    });
}

__global__ void __launch_bounds__(blockThreads, 2)
    wallKernel(const WallTask* tasks, Found* found, float* totals, int totalsEach) {
    auto& block = *reinterpret_cast<WallBlock*>(searchMemory);
    WallTeam team{
        {block.team, deviceWaves}, block.exchange, totals + std::size_t{blockIdx.x} * totalsEach};
    copyTogether(team, tasks[blockIdx.x], block.task);
    copyTogether(team, block.task.start, block.found.walls);
    searchWalls(team, block.task, block.space, block.found);
    copyTogether(team, block.found, found[blockIdx.x]);
}

__global__ void __launch_bounds__(blockThreads, 2)
    crescentKernel(const CrescentTask* tasks, Crescent* crescents) {
    auto& block = *reinterpret_cast<CrescentBlock*>(searchMemory);
    BlockTeam team(block.team, deviceWaves);
    copyTogether(team, tasks[blockIdx.x], block.task);
    copyTogether(team, block.task.guide.expected, block.outline);
    const bool found = searchCrescent(team, block.task, block.space, block.outline);
    copyTogether(team, block.outline, crescents[blockIdx.x].outline);
    if (team.member() == 0) crescents[blockIdx.x].found = found;
}

/// Pinning is slow, so each piece of memory serves later batches until the process ends. Batches
/// from several threads each have their own, and run side by side.
class Mailbox {
public:
    Mailbox() {
        const std::scoped_lock lock(sparesInUse_);
        if (spares_.empty()) {
            gpu::check(cudaMallocHost(&memory_, tasksAtOnce * (sizeof(WallTask) + sizeof(Found))),
                       "pinning memory for the wall search");
        } else {
            memory_ = spares_.back();
            spares_.pop_back();
        }
    }
    ~Mailbox() {
        const std::scoped_lock lock(sparesInUse_);
        spares_.push_back(memory_);
    }
    Mailbox(const Mailbox&) = delete;
    Mailbox& operator=(const Mailbox&) = delete;

    template <class Task>
    Task* tasks() const {
        static_assert(sizeof(Task) <= sizeof(WallTask));
        return reinterpret_cast<Task*>(memory_);
    }
    template <class Result>
    Result* results() const {
        static_assert(sizeof(Result) <= sizeof(Found));
        return reinterpret_cast<Result*>(memory_ + tasksAtOnce * sizeof(WallTask));
    }

private:
    char* memory_ = nullptr;
    static inline std::mutex sparesInUse_;
    static inline std::vector<char*> spares_;
};

void grantSharedMemory() {
    constexpr auto limit = cudaFuncAttributeMaxDynamicSharedMemorySize;
    gpu::check(cudaFuncSetAttribute(wallKernel, limit, sizeof(WallBlock)), "preparing a search");
    gpu::check(cudaFuncSetAttribute(crescentKernel, limit, sizeof(CrescentBlock)),
               "preparing a search");
}

class GpuKernels final : public Kernels {
public:
    int width() const override {
        const cudaDeviceProp& card = gpu::deviceProperties();
        const std::size_t needed = std::max(sizeof(WallBlock), sizeof(CrescentBlock));
        if (card.sharedMemPerBlockOptin < needed) return 0;
        static std::once_flag granted;
        std::call_once(granted, grantSharedMemory);
        return card.multiProcessorCount;
    }

    void expectImages(std::span<const float> pixels, int threads) override {
        cine_ = gpu::DeviceBuffer<float>(pixels.size());
        gpu::uploadStaged(cine_.data(), pixels.data(), pixels.size_bytes(), threads);
        hostCine_ = pixels;
    }

    std::vector<Found> walls(std::span<const WallTask> tasks) override {
        const bool wide = std::ranges::any_of(tasks, &WallTask::afresh);
        const int totalsEach = pathStages * thicknesses * (wide ? samples : nearSamples);
        const gpu::DeviceBuffer<float> totals(std::min(tasks.size(), tasksAtOnce) * totalsEach);
        return inTurns<Found>(tasks, [&](unsigned count, const WallTask* posted, Found* found) {
            wallKernel<<<count, blockThreads, sizeof(WallBlock)>>>(posted, found, totals.data(),
                                                                   totalsEach);
        });
    }

    std::vector<std::optional<Ring>> crescents(std::span<const CrescentTask> tasks) override {
        const std::vector<Crescent> crescents = inTurns<Crescent>(
            tasks, [](unsigned count, const CrescentTask* posted, Crescent* found) {
                crescentKernel<<<count, blockThreads, sizeof(CrescentBlock)>>>(posted, found);
            });
        std::vector<std::optional<Ring>> outlines(tasks.size());
        for (std::size_t i = 0; i < tasks.size(); ++i) {
            if (crescents[i].found) outlines[i] = crescents[i].outline;
        }
        return outlines;
    }

private:
    using Copies = std::map<const float*, gpu::DeviceBuffer<float>>;

    /// Points the view at the device's copy, which is made unless the image is part of the cine.
    void moveToDevice(ImageView<const float>& image, Copies& copies) const {
        if (image.data == nullptr) return;
        if (!std::less()(image.data, hostCine_.data()) &&
            std::less()(image.data, hostCine_.data() + hostCine_.size())) {
            image.data = cine_.data() + (image.data - hostCine_.data());
        } else {
            image.data = copies.try_emplace(image.data, image.values()).first->second.data();
        }
    }

    template <class Result, class Task, class Launch>
    std::vector<Result> inTurns(std::span<const Task> tasks, Launch launch) const {
        std::vector<Result> results;
        results.reserve(tasks.size());
        for (std::size_t first = 0; first < tasks.size(); first += tasksAtOnce) {
            const auto count = static_cast<unsigned>(std::min(tasksAtOnce, tasks.size() - first));
            const Mailbox mailbox;
            Copies copies;
            Task* posted = mailbox.tasks<Task>();
            for (unsigned i = 0; i < count; ++i) {
                posted[i] = tasks[first + i];
                moveToDevice(posted[i].slice.pixels, copies);
                moveToDevice(posted[i].guide.belief, copies);
            }
            Result* found = mailbox.results<Result>();
            launch(count, posted, found);
            gpu::checkLaunch("searching for borders");
            gpu::synchronize();
            results.insert(results.end(), found, found + count);
        }
        return results;
    }

    std::span<const float> hostCine_;
    gpu::DeviceBuffer<float> cine_;
};

const gpu::Provide<GpuKernels> provideSearches;

}  // namespace
}  // namespace myofield::wall
