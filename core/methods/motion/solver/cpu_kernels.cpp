#include <omp.h>

#include <algorithm>
#include <new>

#include "core/methods/motion/solver/closed_chain.hpp"
#include "core/methods/motion/solver/cpu_machine.hpp"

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
    explicit CpuKernels(int threads) : threads_(threads), scratch_(threads), passing_(threads) {}

    Route route(int /*dimensions*/) const override { return Route::Bands; }

    void setFrames(std::size_t count, const FrameWriter& write, int threads) override {
        constexpr std::size_t piece = 1 << 15;
        frames_ = std::make_unique_for_overwrite<std::uint16_t[]>(count);
        parallelFor(static_cast<int>((count + piece - 1) / piece), threads, [&](int i) {
            write(frames_.get() + i * piece, i * piece, std::min(piece, count - i * piece));
        });
    }

    int batchLimit(const Plan& plan) const override {
        if (plan.extent.slices > 1) return 1;
        constexpr std::size_t mostFloats = std::size_t{1} << 28;
        return static_cast<int>(
            std::clamp<std::size_t>(mostFloats / plan.keptSize, 1, std::max(16, 8 * threads_)));
    }

    void begin(const Plan& plan, std::span<const FramePair> pairs, int first, int count) override {
        plan_ = &plan;
        first_ = first;
        pairs_.assign(pairs.begin() + first, pairs.begin() + first + count);
        states_.assign(count, {});
        costs_.assign(pairs_.size() * plan.steps(), -1);
        kept_.resize(std::max(kept_.size(), pairs_.size()));
        reached_.resize(kept_.size());
    }

    void advance(int firstStep, int count) override {
        const auto pairs = static_cast<int>(pairs_.size());
        const bool shared = pairs > 1 && threads_ > 1;
        parallelFor(pairs, threads_, [&](int pair) {
            const int thread = shared ? omp_get_thread_num() : 0;
            // A pair that starts and ends here needs no arrays of its own.
            Arena& kept = count == plan_->steps() ? passing_[thread] : kept_[pair];
            advancePair({viewOf(pair, kept, scratch_[thread]), plan_->bands, shared ? 1 : threads_},
                        pair, firstStep, count);
        });
    }

    bool unfinished() override {
        return std::ranges::any_of(states_,
                                   [](const PairState& state) { return state.active != 0; });
    }

    std::vector<float> read(int /*stepsTaken*/, std::span<Part> parts) override {
        parallelFor(static_cast<int>(parts.size()), threads_,
                    [&](int pair) { parts[pair] = reached_[pair]; });
        return costs_;
    }

    void chain(std::span<const Part> steps, int phases) override {
        priors_ = closedChains(*plan_, steps, phases, threads_);
    }

private:
    BatchView viewOf(std::size_t pair, Arena& kept, Arena& scratch) {
        return {.frames = frames_.get(),
                .pairs = &pairs_[pair],
                .states = &states_[pair],
                .costs = &costs_[pair * plan_->steps()],
                .keptArrays = kept.reserve(plan_->keptSize),
                .scratchArrays = scratch.reserve(plan_->scratchSize),
                .stencil = plan_->stencil.data(),
                .productOffsets = plan_->productOffsets.data(),
                .penalties = plan_->penalties.data()};
    }

    void advancePair(CpuMachine machine, std::size_t pair, int firstStep, int count) {
        const FlushDenormals flushing;
        float* arrays = machine.batch.kept(0);
        if (firstStep == 0 && plan_->hasPrior)
            std::ranges::copy(priors_[first_ + pair], arrays + plan_->levels[0].kept.prior);
        for (int step = firstStep; step < firstStep + count; ++step) {
            if (states_[pair].active != 0 || step == plan_->levelOf(step).firstStep)
                takeStep(machine, *plan_, step);
        }
        const Level& level = plan_->levelOf(firstStep + count - 1);
        const float* best = arrays + level.kept.best;
        reached_[pair].resize(level.lattice.parameters());
        float* to = reached_[pair].data();
        for (int c = 0; c < level.shape.components; ++c, best += level.shape.pitch)
            to = std::copy_n(best, level.shape.nodes, to);
    }

    int threads_;
    std::unique_ptr<std::uint16_t[]> frames_;
    std::vector<Part> priors_;
    const Plan* plan_ = nullptr;
    int first_ = 0;
    std::vector<FramePair> pairs_;
    std::vector<PairState> states_;
    std::vector<float> costs_;
    std::vector<Part> reached_;
    std::vector<Arena> kept_;               ///< by pair
    std::vector<Arena> scratch_, passing_;  ///< by thread
};

}  // namespace

std::unique_ptr<Kernels> Kernels::cpu(int threads) {
    return std::make_unique<CpuKernels>(threads);
}

}  // namespace myofield::motion
