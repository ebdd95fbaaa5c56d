#pragma once

#include <cstdint>

#include "core/methods/shape/energy.hpp"

// What the two optimisers share. A step of either evaluates a population of candidates, ranks it,
// judges the progress, and breeds the next population, whose first member is the best so far.
namespace myofield::shape {

enum class Optimizer { Pattern, Genetic };

inline constexpr int mostCandidates = 1024;

/// What all the searches of a batch have in common.
struct Strategy {
    Form form = Form::Default;
    Optimizer optimizer = Optimizer::Pattern;
    int genes = 0;
    int candidates = 0;
    int starts = 1;  ///< independent searches for each problem
    std::uint32_t seed = 0;

    /// A population has one further row, which is the optimiser's memory and is not evaluated.
    MYOFIELD_HD int populationFloats() const { return (candidates + 1) * genes; }
};

/// The state of one search, besides its population.
struct Search {
    float energy = HUGE_VALF;     ///< the least so far
    float milestone = HUGE_VALF;  ///< the energy at the last progress that counted
    float mesh = 0;
    int stalled = 0;  ///< steps since the milestone
    int steps = 0;
    bool ended = false;
};

/// Random numbers that depend on their keys alone, so that no order of work changes a result.
class Random {
public:
    MYOFIELD_HD explicit Random(std::uint32_t key) : state_(mix(key)) {}
    MYOFIELD_HD Random with(int key) const {
        return Random(state_ + static_cast<std::uint32_t>(key));
    }

    /// Above 0 and below 1.
    MYOFIELD_HD float uniform() {
        state_ = mix(state_);
        return (static_cast<float>(state_ >> 9U) + 0.5F) * 0x1p-23F;
    }
    MYOFIELD_HD float gaussian() {
        const float radius = sqrtf(-2 * logf(uniform()));
        return radius * cosineOf(6.2831853F * uniform());
    }

private:
    MYOFIELD_HD static std::uint32_t mix(std::uint32_t value) {
        value = (value + 0x9E3779B9U) * 0x85EBCA6BU;
        value = (value ^ (value >> 15U)) * 0xC2B2AE35U;
        value = (value ^ (value >> 13U)) * 0x85EBCA6BU;
        return value ^ (value >> 16U);
    }

    std::uint32_t state_;
};

/// An evaluated population.
struct Generation {
    const Strategy& strategy;
    const Search& search;
    const float* population;
    const float* energies;
    const int* order;  ///< the candidates, best first

    MYOFIELD_HD float gene(int candidate, int index) const {
        return population[candidate * strategy.genes + index];
    }
};

/// The earlier of two equals comes first.
MYOFIELD_HD bool comesBefore(const float* energies, int a, int b) {
    return (energies[a] < energies[b]) | ((energies[a] == energies[b]) & (a < b));
}

/// A weight's gene must change more than a pose's to move the outline as far.
MYOFIELD_HD float geneScale(int gene) {
    return gene < PoseGenes ? 1 : 4;
}

MYOFIELD_HD float withinBounds(float value, int gene, const Target& target) {
    const float upper = gene < PoseGenes ? target.limits[gene] : 1;
    const float lower = gene < PoseGenes ? -upper : 0;
    return value < lower ? lower : (value > upper ? upper : value);
}

}  // namespace myofield::shape
