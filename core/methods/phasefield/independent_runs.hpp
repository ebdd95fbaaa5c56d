#pragma once

#include <functional>

#include "core/compute/parallel.hpp"
#include "core/methods/phasefield/kernels.hpp"

namespace myofield::phasefield {

/// A batch as one `Run` per problem, each with advance() and field(). Several problems take a
/// thread each; a lone one is left to spread over the threads itself. A run is made when its turn
/// comes and dropped when it ends, so the next one finds its memory mapped and in the cache.
template <class Run>
class IndependentRuns final : public Integrator {
public:
    IndependentRuns(std::size_t count, int threads, std::function<Run(int)> make)
        : slots_(count), threads_(threads), make_(std::move(make)) {}

    Advance advance(long steps) override {
        forEachSlot([&](int i, Slot& slot) {
            slot.latest.steps = 0;
            if (slot.latest.ended) return;
            slot.latest = runOf(i).advance(steps);
            if (!slot.latest.ended) return;
            slot.result = slot.run->field();
            slot.run.reset();
        });
        Advance batch{0, Outcome::Converged};
        bool diverged = false;
        for (const Slot& slot : slots_) {
            batch.steps = std::max(batch.steps, slot.latest.steps);
            if (!slot.latest.ended) batch.ended.reset();
            diverged = diverged || slot.latest.ended == Outcome::Diverged;
        }
        if (diverged) batch.ended = Outcome::Diverged;
        return batch;
    }

    std::vector<Image<float>> fields() override { return collect(false); }
    std::vector<Image<float>> lastFields() override { return collect(true); }

private:
    struct Slot {
        std::unique_ptr<Run> run;
        Advance latest;
        Image<float> result;  ///< once it has ended
    };

    Run& runOf(int i) {
        if (!slots_[i].run) slots_[i].run = std::make_unique<Run>(make_(i));
        return *slots_[i].run;
    }

    std::vector<Image<float>> collect(bool last) {
        std::vector<Image<float>> all(slots_.size());
        forEachSlot([&](int i, Slot& slot) {
            if (!slot.latest.ended) {
                all[i] = runOf(i).field();
            } else if (last) {
                all[i] = std::move(slot.result);
            } else {
                all[i] = slot.result;
            }
        });
        return all;
    }

    template <class Work>
    void forEachSlot(Work work) {
        parallelFor(static_cast<int>(slots_.size()), threads_, [&](int i) { work(i, slots_[i]); });
    }

    std::vector<Slot> slots_;
    int threads_;
    std::function<Run(int)> make_;
};

}  // namespace myofield::phasefield
