#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "core/compute/gpu_device.hpp"
#include "core/methods/shape/genetic.hpp"
#include "core/methods/shape/pattern_search.hpp"

namespace myofield::shape {

struct Standings {
    std::vector<Search> searches;
    std::vector<float> best;  ///< the genes of each search's best candidate

    std::vector<int> running() const {
        std::vector<int> indices;
        for (int i = 0; i < std::ssize(searches); ++i) {
            if (!searches[i].ended) indices.push_back(i);
        }
        return indices;
    }
};

/// The searches of a batch of problems. Search i belongs to target i / strategy.starts.
struct Batch {
    Strategy strategy;
    Samples samples;
    std::vector<Target> targets;
    std::vector<float> populations;  ///< each search's first
    int threads = 1;                 ///< for work on the host

    int searches() const { return static_cast<int>(targets.size()) * strategy.starts; }

    Standings firstStandings() const {
        Standings standings{std::vector<Search>(searches())};
        for (auto genes = populations.begin(); genes != populations.end();
             genes += strategy.populationFloats()) {
            standings.best.insert(standings.best.end(), genes, genes + strategy.genes);
        }
        return standings;
    }
};

class Kernels : public KernelSet {
public:
    static constexpr std::string_view name = "shape";
    static std::unique_ptr<Kernels> cpu(int threads);

    /// The batch, and what it points to, must outlive the calls to advance().
    virtual void load(const Batch& batch) = 0;
    /// Takes that many steps in each search, unless it ends first.
    virtual Standings advance(int steps) = 0;
};

/// Records a step in which the best candidate so far had the energy `held`, and the least was
/// `best`.
MYOFIELD_HD void judge(Search& search, float held, float best, const Strategy& strategy) {
    if (strategy.optimizer == Optimizer::Pattern) {
        PatternSearch::judge(search, held - best, strategy.form);
    } else {
        GeneticAlgorithm::judge(search, best, strategy.form);
    }
    if (strategy.form == Form::Default && search.steps < RobustEnergy::sharpeningSteps) {
        search.ended = false;
        search.milestone = HUGE_VALF;
    }
    search.energy = best;
    ++search.steps;
}

/// One gene of the population that follows `last`, in the `start`-th search of its problem.
MYOFIELD_HD float breed(const Generation& last, const Target& target, int start, int candidate,
                        int gene) {
    if (last.strategy.optimizer == Optimizer::Pattern) {
        return withinBounds(PatternSearch::breed(last, candidate, gene), gene, target);
    }
    const Random random =
        Random(last.strategy.seed).with(start).with(last.search.steps).with(candidate);
    return withinBounds(GeneticAlgorithm::breed(last, candidate, gene, random), gene, target);
}

}  // namespace myofield::shape
