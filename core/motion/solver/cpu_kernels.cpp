#include <omp.h>

#include <algorithm>
#include <new>

#include "core/motion/solver/cpu_machine.hpp"

namespace myofield::motion {
namespace {

/// Uninitialised floats that start on a cache line, and are first touched by the thread that uses
/// them.
class Arena {
public:
    float* reserve(std::size_t count) {
        if (count > count_) {
            values_.reset(static_cast<float*>(::operator new(count * sizeof(float), alignment)));
            count_ = count;
        }
        return values_.get();
    }
    float* data() const { return values_.get(); }

private:
    static constexpr std::align_val_t alignment{64};
    struct Free {
        void operator()(float* values) const { ::operator delete(values, alignment); }
    };

    std::unique_ptr<float, Free> values_;
    std::size_t count_ = 0;
};

/// A thread takes a pair through all the steps asked for, so that its arrays stay in the cache. A
/// single pair shares each stage among the threads instead.
class CpuKernels final : public Kernels {
public:
    explicit CpuKernels(int threads) : threads_(threads), scratch_(threads) {}

    void setFrames(std::span<const std::uint16_t> frames) override { frames_ = frames.data(); }

    int batchLimit(const Plan& plan) const override {
        if (plan.extent.slices > 1) return 1;
        constexpr std::size_t mostFloats = std::size_t{1} << 28;
        return static_cast<int>(
            std::clamp<std::size_t>(mostFloats / plan.keptSize, 1, std::max(16, 4 * threads_)));
    }

    void begin(const Plan& plan, std::span<const FramePair> pairs,
               std::span<const float> priors) override {
        plan_ = &plan;
        pairs_.assign(pairs.begin(), pairs.end());
        states_.assign(pairs.size(), {});
        costs_.assign(pairs.size() * plan.steps(), -1);
        kept_.resize(std::max(kept_.size(), pairs.size()));
        const std::size_t size = priors.size() / pairs.size();
        for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
            float* arrays = kept_[pair].reserve(plan.keptSize);
            std::copy_n(priors.data() + pair * size, size, arrays + plan.levels[0].kept.prior);
        }
    }

    bool advance(int firstStep, int count) override {
        const auto pairs = static_cast<int>(pairs_.size());
        const bool shared = pairs > 1 && threads_ > 1;
        parallelFor(pairs, threads_, [&](int pair) {
            const FlushDenormals flushing;
            CpuMachine machine{viewOf(pair, shared ? omp_get_thread_num() : 0), plan_->bands,
                               shared ? 1 : threads_};
            for (int step = firstStep; step < firstStep + count; ++step) {
                if (states_[pair].active != 0 || step == plan_->levelOf(step).firstStep) {
                    takeStep(machine, *plan_, step);
                }
            }
        });
        return std::any_of(states_.begin(), states_.end(),
                           [](const PairState& state) { return state.active != 0; });
    }

    Progress read(int stepsTaken) override {
        const Level& level = plan_->levelOf(stepsTaken - 1);
        Progress progress{.costs = costs_};
        progress.parameters.reserve(pairs_.size() * level.lattice.parameters());
        for (std::size_t pair = 0; pair < pairs_.size(); ++pair) {
            const float* best = kept_[pair].data() + level.kept.best;
            for (int c = 0; c < level.shape.components; ++c, best += level.shape.pitch) {
                progress.parameters.insert(progress.parameters.end(), best,
                                           best + level.shape.nodes);
            }
        }
        return progress;
    }

private:
    BatchView viewOf(std::size_t pair, int thread) {
        return {.frames = frames_,
                .pairs = &pairs_[pair],
                .states = &states_[pair],
                .costs = &costs_[pair * plan_->steps()],
                .keptArrays = kept_[pair].data(),
                .scratchArrays = scratch_[thread].reserve(plan_->scratchSize),
                .stencil = plan_->stencil.data(),
                .productOffsets = plan_->productOffsets.data(),
                .penalties = plan_->penalties.data()};
    }

    int threads_;
    const std::uint16_t* frames_ = nullptr;
    const Plan* plan_ = nullptr;
    std::vector<FramePair> pairs_;
    std::vector<PairState> states_;
    std::vector<float> costs_;
    std::vector<Arena> kept_;
    std::vector<Arena> scratch_;
};

}  // namespace

std::unique_ptr<Kernels> Kernels::cpu(int threads) {
    return std::make_unique<CpuKernels>(threads);
}

}  // namespace myofield::motion
