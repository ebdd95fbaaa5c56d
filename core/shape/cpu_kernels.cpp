#include <algorithm>
#include <array>

#include "core/base/vectorised.hpp"
#include "core/compute/parallel.hpp"
#include "core/shape/kernels.hpp"

namespace myofield::shape {
namespace {

/// Evaluates candidates one after another. A poll changes either the pose or the weights, so it
/// keeps phi_p and phi_g from the candidate before wherever their genes are the same.
class Evaluator {
public:
    Evaluator(const Batch& batch, const Target& target)
        : samples_(batch.samples),
          target_(target),
          form_(batch.strategy.form),
          blended_(samples_.count),
          sampled_(samples_.count),
          genes_(batch.strategy.genes, NAN) {}

    float energyOf(const float* genes, int step) {
        const Placement placement(target_, genes, form_);
        const bool moved = !std::equal(genes, genes + PoseGenes, genes_.begin());
        const bool reweighted =
            !std::equal(genes_.begin() + PoseGenes, genes_.end(), genes + PoseGenes);
        std::copy_n(genes, genes_.size(), genes_.begin());
        float energy = 0;
        vectorised([&] {
            if (moved) sampleTarget(placement);
            if (reweighted) blendModels(genes + PoseGenes);
            energy = form_ == Form::Published ? compare(PublishedEnergy(target_, step), placement)
                                              : compare(RobustEnergy(target_, step), placement);
        });
        return energy;
    }

private:
    void sampleTarget(const Placement placement) {
        const Samples samples = samples_;
        const ImageView<const float> distance = target_.distance;
        float* sampled = sampled_.data();
#pragma omp simd
        for (int i = 0; i < samples.count; ++i) {
            sampled[i] = placement.sample(distance, samples.x()[i], samples.y()[i]);
        }
    }

    void blendModels(const float* genes) {
        float shares = 0;
        for (int model = 0; model < samples_.models; ++model) shares += shareOf(genes[model]);
        std::fill(blended_.begin(), blended_.end(), 0.0F);
        squaredWeights_ = 0;
        float* blended = blended_.data();
        for (int model = 0; model < samples_.models; ++model) {
            const float weight = shareOf(genes[model]) / shares;
            const float* distances = samples_.distances(model);
            squaredWeights_ += weight * weight;
#pragma omp simd
            for (int i = 0; i < samples_.count; ++i) blended[i] += weight * distances[i];
        }
    }

    template <class Energy>
    float compare(const Energy energy, const Placement& placement) const {
        const float scale = placement.scale;
        const float* blended = blended_.data();
        const float* sampled = sampled_.data();
        float misfit = 0;
        float match = 0;
        float band = 0;
        float overlap = 0;
        float area = 0;
#pragma omp simd reduction(+ : misfit, match, band, overlap, area)
        for (int i = 0; i < samples_.count; ++i) {
            const auto [ownMisfit, ownMatch, ownBand, ownOverlap, ownArea] =
                energy.at(blended[i], sampled[i], scale);
            misfit += ownMisfit;
            match += ownMatch;
            band += ownBand;
            overlap += ownOverlap;
            area += ownArea;
        }
        return energy.total({misfit, match, band, overlap, area}, placement, squaredWeights_);
    }

    Samples samples_;
    Target target_;
    Form form_;
    std::vector<float> blended_;
    std::vector<float> sampled_;
    std::vector<float> genes_;
    float squaredWeights_ = 0;
};

class CpuKernels : public Kernels {
public:
    explicit CpuKernels(int threads) : threads_(threads) {}

    void load(const Batch& batch) override {
        batch_ = &batch;
        populations_ = batch.populations;
        standings_.searches.assign(batch.searches(), {});
        standings_.best.resize(static_cast<std::size_t>(batch.searches()) * batch.strategy.genes);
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
        float* population =
            &populations_[static_cast<std::size_t>(index) * strategy.populationFloats()];
        std::vector<Evaluator> evaluators(teams, Evaluator(*batch_, target));
        std::vector<float> energies(count);
        std::vector<int> order(count);
        std::vector<float> next(strategy.populationFloats());
        for (int step = 0; step < steps && !search.ended; ++step) {
            parallelFor(teams, teams, [&](int team) {
                for (int c = count * team / teams; c < count * (team + 1) / teams; ++c) {
                    energies[c] =
                        evaluators[team].energyOf(population + c * strategy.genes, search.steps);
                }
            });
            for (int c = 0; c < count; ++c) order[rankOf(energies.data(), count, c)] = c;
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
