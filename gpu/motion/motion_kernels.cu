#include <cstring>

#include "gpu/motion/chain.cuh"
#include "gpu/motion/gpu_machine.cuh"
#include "gpu/runtime/kernel_registry.cuh"
#include "gpu/runtime/memory.cuh"
#include "gpu/runtime/staging.hpp"

namespace myofield::motion {
namespace {

using gpu::DeviceBuffer;

/// Copies parameters between a packed array, [node, component, pair], and the kept ones.
struct CopyParameters {
    BatchView batch;
    float* packed;
    bool toPacked;
    std::size_t kept;
    int nodes;
    int components;
    int pitch;

    __device__ void operator()(int pair, int node, int component) const {
        float& outside =
            packed[(static_cast<std::size_t>(pair) * components + component) * nodes + node];
        float& inside = batch.kept(pair)[kept + component * pitch + node];
        (toPacked ? outside : inside) = toPacked ? inside : outside;
    }
};

/// Sends many small arrays in one copy, and points to where each then lies.
class TableUpload {
public:
    template <class T, class Values>
    void add(T*& pointer, const Values& values) {
        static_assert(sizeof(T) == sizeof(values[0]));
        const std::size_t offset = (bytes_.size() + 15) / 16 * 16;
        const auto added = std::as_bytes(std::span(values));
        bytes_.resize(offset);
        bytes_.insert(bytes_.end(), added.begin(), added.end());
        setters_.emplace_back(
            [&pointer, offset](std::byte* base) { pointer = reinterpret_cast<T*>(base + offset); });
    }

    DeviceBuffer<std::byte> send() const {
        DeviceBuffer<std::byte> buffer{std::span(bytes_)};
        for (const auto& set : setters_) set(buffer.data());
        return buffer;
    }

private:
    std::vector<std::byte> bytes_;
    std::vector<std::function<void(std::byte*)>> setters_;
};

template <class T>
T* withRoom(DeviceBuffer<T>& buffer, std::size_t count) {
    if (buffer.size() < count) {
        buffer = {};  // first, so that the old and the new are never held together
        buffer = DeviceBuffer<T>(count);
    }
    return buffer.data();
}

class GpuMotionKernels final : public Kernels {
public:
    Route route(int dimensions) const override {
        return dimensions == 2 ? Route::Cells : Route::Bands;
    }

    void setFrames(std::size_t count, const FrameWriter& write, int threads) override {
        constexpr std::size_t each = sizeof(std::uint16_t);
        threads_ = threads;
        machine_.batch.frames = withRoom(frames_, count);
        gpu::uploadPieces(frames_.data(), count * each, threads,
                          [&](void* piece, std::size_t offset, std::size_t bytes) {
                              write(static_cast<std::uint16_t*>(piece), offset / each,
                                    bytes / each);
                          });
    }

    int batchLimit(const Plan& plan) const override {
        constexpr std::size_t mostInALaunch = 65535;
        const std::size_t budget =
            std::min(gpu::deviceProperties().totalGlobalMem / 4, std::size_t{3} << 29);
        const std::size_t each = (plan.keptSize + plan.scratchSize) * sizeof(float) +
                                 (RowBands::suit(plan.levels[0].lattice) ? sizeof(RowBands) : 0);
        return plan.extent.slices > 1 && plan.levels.back().shape.nodes > 8192
                   ? 1
                   : static_cast<int>(std::clamp<std::size_t>(budget / each, 1, mostInALaunch));
    }

    void begin(const Plan& plan, std::span<const FramePair> pairs, int first, int count) override {
        plan_ = &plan;
        machine_.pairs = count;
        BatchView& batch = machine_.batch;
        TableUpload tables;
        tables.add(machine_.groups, plan.bands.groups);
        tables.add(machine_.weights, plan.bands.weights);
        tables.add(machine_.cellIndices, plan.cells.indices);
        tables.add(machine_.cellWeights, plan.cells.weights);
        tables.add(batch.stencil, plan.stencil);
        tables.add(batch.productOffsets, plan.productOffsets);
        tables.add(batch.penalties, plan.penalties);
        tables.add(batch.pairs, pairs.subspan(first, count));
        tables.add(batch.states, std::vector<PairState>(count));
        tables.add(batch.costs,
                   std::vector<float>(static_cast<std::size_t>(count) * plan.steps(), -1));
        tables_ = tables.send();

        machine_.partials = withRoom(partials_, 2 * GpuMachine::mostGridBlocks);
        batch.keptArrays = withRoom(arrays_, count * (plan.keptSize + plan.scratchSize));
        batch.scratchArrays = batch.keptArrays + count * plan.keptSize;
        batch.keptSize = plan.keptSize;
        batch.scratchSize = plan.scratchSize;
        batch.steps = plan.steps();

        const Level& level = plan.levels.back();
        held_ = DeviceBuffer<RowBands>(RowBands::suit(level.lattice) ? count : 0);
        held_.zero();
        machine_.held = held_.data();

        const std::size_t size = level.lattice.parameters();
        ownParts_ = withRoom(parts_, pairs.size() * size) + first * size;
        if (plan.hasPrior)
            copyParameters(priors_.data() + first * size, false, level.shape, level.kept.prior,
                           level.shape.nodes);
    }

    void advance(int firstStep, int count) override {
        for (int step = firstStep; step < firstStep + count; ++step)
            takeStep(machine_, *plan_, step);
    }

    bool unfinished() override {
        const std::vector<PairState> states = downloaded(machine_.batch.states, 1);
        return std::any_of(states.begin(), states.end(),
                           [](const PairState& state) { return state.active != 0; });
    }

    std::vector<float> read(int stepsTaken, std::span<Part> parts) override {
        const Level& level = plan_->levelOf(stepsTaken - 1);
        copyParameters(ownParts_, true, level.shape, level.kept.best, level.shape.pitch);
        const std::size_t each = level.lattice.parameters() * sizeof(float);
        gpu::downloadPieces(
            ownParts_, parts.size() * each, threads_,
            [&](const void* piece, std::size_t offset, std::size_t bytes) {
                for (std::size_t done = 0, run = 0; done < bytes; done += run) {
                    const std::size_t within = (offset + done) % each;
                    run = std::min(bytes - done, each - within);
                    std::memcpy(parts[(offset + done) / each].data() + within / sizeof(float),
                                static_cast<const char*>(piece) + done, run);
                }
            });
        return downloaded(machine_.batch.costs, plan_->steps());
    }

    void chain(std::span<const Part> steps, int phases) override {
        const auto join =
            plan_->levels.back().lattice.dimensions == 2 ? chainOnDevice<2> : chainOnDevice<3>;
        priors_ = join(*plan_, parts_.data(), steps.size() / phases, phases);
    }

private:
    template <class T>
    std::vector<T> downloaded(const T* array, std::size_t forEachPair) const {
        std::vector<T> values(machine_.pairs * forEachPair);
        gpu::copyToHost(values.data(), array, values.size() * sizeof(T));
        return values;
    }

    void copyParameters(float* packed, bool toPacked, const MatrixShape& shape, std::size_t kept,
                        int pitch) const {
        machine_.forEach(Gate::All, shape.nodes, shape.components,
                         CopyParameters{machine_.batch, packed, toPacked, kept, shape.nodes,
                                        shape.components, pitch});
    }

    int threads_ = 1;
    const Plan* plan_ = nullptr;
    GpuMachine machine_;
    DeviceBuffer<std::uint16_t> frames_;
    DeviceBuffer<std::byte> tables_;
    DeviceBuffer<RowBands> held_;
    DeviceBuffer<float> partials_, arrays_;
    DeviceBuffer<float> parts_, priors_;  ///< of all batches
    float* ownParts_ = nullptr;           ///< of this one
};

const gpu::Provide<GpuMotionKernels> provided;

}  // namespace
}  // namespace myofield::motion
