#include "gpu/linear/joined.hpp"
#include "gpu/runtime/kernel_registry.cuh"
#include "gpu/runtime/launch.cuh"
#include "gpu/runtime/memory.cuh"
#include "gpu/runtime/staging.hpp"
#include "gpu/shape/search_kernel.cuh"

namespace myofield::shape {
namespace {

using gpu::DeviceBuffer;

/// From rows of all samples to the values of each sample in turn.
struct Transpose {
    const float* rows;
    float* values;
    Samples samples;
    int width;

    __device__ void operator()(int i) const {
        const int row = i % width;
        values[i] = row < 2 + samples.models ? rows[row * samples.count + i / width] : 0;
    }
};

class GpuShapeKernels : public Kernels {
public:
    void load(const Batch& batch) override {
        const Strategy& strategy = batch.strategy;
        loadTargets(batch);
        const int quads = std::max(leastQuads, (2 + batch.samples.models + 3) / 4);
        loadSamples(batch.samples, quads);
        populations_ = DeviceBuffer<float>(batch.populations.size());
        gpu::uploadStaged(populations_.data(), batch.populations.data(), populations_.bytes(),
                          batch.threads);
        standings_ = batch.firstStandings();
        searches_ = DeviceBuffer<Search>(standings_.searches);
        best_ = DeviceBuffer<float>(standings_.best.size());
        const int shares = std::max(1, searchThreads / strategy.candidates);
        launch_ = {.strategy = strategy,
                   .shares = shares,
                   .layout = Workspace::layoutFor(strategy, shares),
                   .samples = batch.samples.count,
                   .quads = quads,
                   .sampleValues = reinterpret_cast<const float4*>(samples_.data()),
                   .targets = targets_.data(),
                   .searches = searches_.data(),
                   .populations = populations_.data(),
                   .best = best_.data()};
    }

    Standings advance(int steps) override {
        const std::vector<int> running = standings_.running();
        if (steps == 0 || running.empty()) return standings_;

        constexpr std::size_t mostSharedBytes = 47 << 10;
        const int count = static_cast<int>(running.size());
        const std::size_t bytes = launch_.layout.bytes;
        const std::size_t sharedBytes = bytes <= mostSharedBytes ? bytes : 0;
        const int size = teamSize(count, sharedBytes);
        const DeviceBuffer<int> onDevice(running);
        const DeviceBuffer<char> workspaces((bytes - sharedBytes) * count * size);
        DeviceBuffer<Tally> tallies(size > 1 ? 2 * sumCount * launch_.strategy.candidates * count
                                             : 0);
        tallies.zero();
        launch_.running = onDevice.data();
        launch_.steps = steps;
        launch_.teamSize = size;
        launch_.teamTallies = tallies.data();
        launch_.workspaces = workspaces.data();
        launchSearches(launch_, count, sharedBytes);
        searches_.download(standings_.searches);
        best_.download(standings_.best);
        return standings_;
    }

private:
    /// As many blocks as have samples to work on. Two on one multiprocessor only pay while the
    /// samples, and not the breeding that each repeats, take most of a step.
    int teamSize(int searches, std::size_t sharedBytes) const {
        constexpr int largestTeam = 128;
        constexpr int smallTeam = 4;
        const int useful =
            static_cast<int>(gpu::blocksFor(launch_.samples, runSamples * launch_.shares));
        const int alone = gpu::deviceProperties().multiProcessorCount / searches;
        const int packed = searchCapacity(launch_.strategy.form, sharedBytes) / searches;
        return std::clamp(std::max(alone, std::min(packed, smallTeam)), 1,
                          std::clamp(useful, 1, largestTeam));
    }

    void loadTargets(const Batch& batch) {
        std::vector<Target> targets = batch.targets;
        std::vector<ImageView<const float>> distances;
        distances.reserve(targets.size());
        std::size_t pixels = 0;
        for (const Target& target : targets)
            pixels += distances.emplace_back(target.distance).size();
        distances_ = DeviceBuffer<float>(pixels);
        gpu::uploadJoined(distances_.data(), distances, batch.threads);
        const float* next = distances_.data();
        for (Target& target : targets) {
            target.distance.data = std::exchange(next, next + target.distance.size());
        }
        targets_ = DeviceBuffer<Target>(targets);
    }

    void loadSamples(const Samples& samples, int quads) {
        const DeviceBuffer<float> rows(std::span(
            samples.values, static_cast<std::size_t>(2 + samples.models) * samples.count));
        samples_ = DeviceBuffer<float>(std::size_t{4} * quads * samples.count);
        gpu::forEach(samples_.size(), "fitting shapes",
                     Transpose{rows.data(), samples_.data(), samples, 4 * quads});
    }

    DeviceBuffer<float> distances_;
    DeviceBuffer<Target> targets_;
    DeviceBuffer<float> samples_;
    DeviceBuffer<Search> searches_;
    DeviceBuffer<float> populations_;
    DeviceBuffer<float> best_;
    Standings standings_;
    SearchLaunch launch_{};
};

const gpu::Provide<GpuShapeKernels> provided;

}  // namespace
}  // namespace myofield::shape
