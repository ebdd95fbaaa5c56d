#include <algorithm>
#include <functional>

#include "core/base/vectorised.hpp"
#include "core/compute/parallel.hpp"
#include "core/methods/shape/cpu_evaluator.hpp"

namespace myofield::shape {
namespace {

void rankAll(const float* energies, int count, int* order) {
    vectorised([=] {
        const int candidates = count;
        for (int c = 0; c < candidates; ++c) {
            int rank = 0;
            for (int other = 0; other < candidates; ++other)
                rank += comesBefore(energies, other, c);
            order[rank] = c;
        }
    });
}

/// One search's arrays while it runs. Its candidates are evaluated in `parts`, which are
/// independent.
class SearchRun {
public:
    SearchRun(const Batch& batch, int index, Search& search, float* population, int parts)
        : strategy_(batch.strategy),
          target_(batch.targets[index / strategy_.starts]),
          start_(index % strategy_.starts),
          search_(search),
          population_(population),
          evaluators_(parts, CpuEvaluator(batch, target_)),
          energies_(strategy_.candidates),
          order_(strategy_.candidates),
          next_(strategy_.populationFloats()) {}

    bool ended() const { return search_.ended; }

    void evaluate(int part) {
        const int parts = static_cast<int>(evaluators_.size());
        const int count = strategy_.candidates;
        evaluators_[part].evaluate(population_, count * part / parts, count * (part + 1) / parts,
                                   search_.steps, energies_.data());
    }

    void breedNext() {
        rankAll(energies_.data(), strategy_.candidates, order_.data());
        judge(search_, energies_[0], energies_[order_[0]], strategy_);
        const Generation last{strategy_, search_, population_, energies_.data(), order_.data()};
        for (int c = 0; c <= strategy_.candidates; ++c) {
            for (int gene = 0; gene < strategy_.genes; ++gene) {
                next_[c * strategy_.genes + gene] = breed(last, target_, start_, c, gene);
            }
        }
        std::copy(next_.begin(), next_.end(), population_);
    }

private:
    const Strategy& strategy_;
    const Target& target_;
    int start_;
    Search& search_;
    float* population_;
    std::vector<CpuEvaluator> evaluators_;
    std::vector<float> energies_;
    std::vector<int> order_;
    std::vector<float> next_;
};

class CpuKernels : public Kernels {
public:
    explicit CpuKernels(int threads) : threads_(threads) {}

    void load(const Batch& batch) override {
        batch_ = &batch;
        populations_ = batch.populations;
        standings_ = batch.firstStandings();
    }

    Standings advance(int steps) override {
        const std::vector<int> running = standings_.running();
        const int count = static_cast<int>(running.size());
        if (steps == 0 || count == 0) return standings_;
        if (2 * count <= threads_) {
            advanceTogether(running, steps);
        } else {
            parallelFor(count, threads_, [&](int i) {
                SearchRun run = runOf(running[i], 1);
                for (int step = 0; step < steps && !run.ended(); ++step) {
                    run.evaluate(0);
                    run.breedNext();
                }
            });
        }
        const int genes = batch_->strategy.genes;
        for (const int index : running) {
            std::copy_n(populationOf(index), genes,
                        &standings_.best[std::size_t{1} * index * genes]);
        }
        return standings_;
    }

private:
    float* populationOf(int index) {
        return &populations_[static_cast<std::size_t>(index) * batch_->strategy.populationFloats()];
    }

    SearchRun runOf(int index, int parts) {
        return {*batch_, index, standings_.searches[index], populationOf(index), parts};
    }

    /// Few searches share out their candidates. Each part stays with its thread, and its cache.
    void advanceTogether(const std::vector<int>& running, int steps) {
        const int count = static_cast<int>(running.size());
        const int parts = threads_ / count;
        std::vector<SearchRun> runs;
        runs.reserve(count);
        for (const int index : running) runs.push_back(runOf(index, parts));
#pragma omp parallel num_threads(threads_)
        for (int step = 0; step < steps; ++step) {
            if (std::all_of(runs.begin(), runs.end(), std::mem_fn(&SearchRun::ended))) break;
#pragma omp for schedule(static)
            for (int item = 0; item < count * parts; ++item) {
                if (!runs[item / parts].ended()) runs[item / parts].evaluate(item % parts);
            }
#pragma omp for schedule(static)
            for (int item = 0; item < count * parts; ++item) {
                if (item % parts == 0 && !runs[item / parts].ended())
                    runs[item / parts].breedNext();
            }
        }
    }

    int threads_;
    const Batch* batch_ = nullptr;
    std::vector<float> populations_;
    Standings standings_;
};

}  // namespace

std::unique_ptr<Kernels> Kernels::cpu(int threads) {
    return std::make_unique<CpuKernels>(threads);
}

}  // namespace myofield::shape
