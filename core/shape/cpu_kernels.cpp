#include <algorithm>

#include "core/base/vectorised.hpp"
#include "core/compute/parallel.hpp"
#include "core/shape/cpu_evaluator.hpp"

namespace myofield::shape {
namespace {

class CpuKernels : public Kernels {
public:
    explicit CpuKernels(int threads) : threads_(threads) {}

    void load(const Batch& batch) override {
        batch_ = &batch;
        populations_ = batch.populations;
        standings_ = batch.firstStandings();
    }

    Standings advance(int steps) override {
        const int searches = batch_->searches();
        // A lone search shares out its candidates instead.
        const int teams = searches == 1 ? threads_ : 1;
        parallelFor(searches, threads_, [&](int index) { advanceSearch(index, steps, teams); });
        return standings_;
    }

private:
    void advanceSearch(int index, int steps, int teams) {
        const Strategy& strategy = batch_->strategy;
        const Target& target = batch_->targets[index / strategy.starts];
        const int count = strategy.candidates;
        Search& search = standings_.searches[index];
        if (search.ended || steps == 0) return;
        float* population =
            &populations_[static_cast<std::size_t>(index) * strategy.populationFloats()];
        std::vector<CpuEvaluator> evaluators(teams, CpuEvaluator(*batch_, target));
        std::vector<float> energies(count);
        std::vector<int> order(count);
        std::vector<float> next(strategy.populationFloats());
        for (int step = 0; step < steps && !search.ended; ++step) {
            parallelFor(teams, teams, [&](int team) {
                evaluators[team].evaluate(population, count * team / teams,
                                          count * (team + 1) / teams, search.steps,
                                          energies.data());
            });
            vectorised([&] {
                for (int c = 0; c < count; ++c) order[rankOf(energies.data(), count, c)] = c;
            });
            judge(search, energies[0], energies[order[0]], strategy);
            const Generation last{strategy, search, population, energies.data(), order.data()};
            for (int c = 0; c <= count; ++c) {
                for (int gene = 0; gene < strategy.genes; ++gene) {
                    next[c * strategy.genes + gene] =
                        breed(last, target, index % strategy.starts, c, gene);
                }
            }
            std::copy(next.begin(), next.end(), population);
        }
        std::copy_n(population, strategy.genes, &standings_.best[index * strategy.genes]);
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
