#pragma once

#include "core/compute/parallel.hpp"
#include "core/phasefield/kernels.hpp"

namespace myofield::phasefield {

/// A batch as one `Run` per problem, each with advance() and field(). Several problems take a
/// thread each; a lone one is left to spread over the threads itself.
template <class Run>
class IndependentRuns final : public Integrator {
public:
    template <class Make>
    IndependentRuns(std::size_t count, int threads, Make make)
        : runs_(count), latest_(count), threads_(threads) {
        forEachRun([&](int i) { runs_[i] = std::make_unique<Run>(make(i)); });
    }

    Advance advance(long steps) override {
        forEachRun([&](int i) {
            latest_[i] = latest_[i].ended ? Advance{0, latest_[i].ended} : runs_[i]->advance(steps);
        });
        Advance batch{0, Outcome::Converged};
        bool diverged = false;
        for (const Advance& one : latest_) {
            batch.steps = std::max(batch.steps, one.steps);
            if (!one.ended) batch.ended.reset();
            diverged = diverged || one.ended == Outcome::Diverged;
        }
        if (diverged) batch.ended = Outcome::Diverged;
        return batch;
    }

    std::vector<Image<float>> fields() override {
        std::vector<Image<float>> all(runs_.size());
        forEachRun([&](int i) { all[i] = runs_[i]->field(); });
        return all;
    }

private:
    template <class Work>
    void forEachRun(Work work) {
        parallelFor(static_cast<int>(runs_.size()), threads_, work);
    }

    std::vector<std::unique_ptr<Run>> runs_;
    std::vector<Advance> latest_;
    int threads_;
};

}  // namespace myofield::phasefield
