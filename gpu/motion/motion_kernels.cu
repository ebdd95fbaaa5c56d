#include "gpu/motion/gpu_machine.cuh"
#include "gpu/runtime/kernel_registry.cuh"
#include "gpu/runtime/memory.cuh"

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

template <class T>
T* uploaded(DeviceBuffer<T>& buffer, std::span<const T> values) {
    buffer = DeviceBuffer<T>(values);
    return buffer.data();
}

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
    void setFrames(std::span<const std::uint16_t> frames) override {
        machine_.batch.frames = uploaded(frames_, frames);
    }

    int batchLimit(const Plan& plan) const override {
        constexpr std::size_t mostInALaunch = 65535;
        const std::size_t budget =
            std::min(gpu::deviceProperties().totalGlobalMem / 4, std::size_t{3} << 29);
        const std::size_t each = (plan.keptSize + plan.scratchSize) * sizeof(float);
        return plan.extent.slices > 1 && plan.levels.back().shape.nodes > 8192
                   ? 1
                   : static_cast<int>(std::clamp<std::size_t>(budget / each, 1, mostInALaunch));
    }

    void begin(const Plan& plan, std::span<const FramePair> pairs,
               std::span<const float> priors) override {
        plan_ = &plan;
        machine_.pairs = pairs.size();
        machine_.groups = uploaded<BandGroup>(groups_, plan.bands.groups);
        machine_.weights = uploaded<float>(weights_, plan.bands.weights);
        machine_.partials = withRoom(partials_, 2 * GpuMachine::mostGridBlocks);
        BatchView& batch = machine_.batch;
        batch.stencil = uploaded<StencilEntry>(stencil_, plan.stencil);
        batch.productOffsets = uploaded<int>(productOffsets_, plan.productOffsets);
        batch.penalties = uploaded<float>(penalties_, plan.penalties);
        batch.pairs = uploaded(pairs_, pairs);
        batch.states = uploaded<PairState>(states_, std::vector<PairState>(pairs.size()));
        batch.costs = uploaded<float>(costs_, std::vector<float>(pairs.size() * plan.steps(), -1));
        batch.keptArrays = withRoom(arrays_, pairs.size() * (plan.keptSize + plan.scratchSize));
        batch.scratchArrays = batch.keptArrays + pairs.size() * plan.keptSize;
        batch.keptSize = plan.keptSize;
        batch.scratchSize = plan.scratchSize;
        batch.steps = plan.steps();
        if (priors.empty()) return;
        const DeviceBuffer<float> packed(priors);
        const Level& level = plan.levels.back();
        copyParameters(packed, false, level.shape, level.kept.prior, level.shape.nodes);
    }

    bool advance(int firstStep, int count) override {
        for (int step = firstStep; step < firstStep + count; ++step)
            takeStep(machine_, *plan_, step);
        const std::vector<PairState> states = states_.download();
        return std::any_of(states.begin(), states.end(),
                           [](const PairState& state) { return state.active != 0; });
    }

    Progress read(int stepsTaken) override {
        const Level& level = plan_->levelOf(stepsTaken - 1);
        const DeviceBuffer<float> packed(machine_.pairs * level.lattice.parameters());
        copyParameters(packed, true, level.shape, level.kept.best, level.shape.pitch);
        return {packed.download(), costs_.download()};
    }

private:
    void copyParameters(const DeviceBuffer<float>& packed, bool toPacked, const MatrixShape& shape,
                        std::size_t kept, int pitch) const {
        machine_.forEach(Gate::All, shape.nodes, shape.components,
                         CopyParameters{machine_.batch, packed.data(), toPacked, kept, shape.nodes,
                                        shape.components, pitch});
    }

    const Plan* plan_ = nullptr;
    GpuMachine machine_;
    DeviceBuffer<std::uint16_t> frames_;
    DeviceBuffer<FramePair> pairs_;
    DeviceBuffer<PairState> states_;
    DeviceBuffer<BandGroup> groups_;
    DeviceBuffer<StencilEntry> stencil_;
    DeviceBuffer<int> productOffsets_;
    DeviceBuffer<float> weights_, penalties_, partials_, costs_, arrays_;
};

const gpu::Provide<GpuMotionKernels> provided;

}  // namespace
}  // namespace myofield::motion
