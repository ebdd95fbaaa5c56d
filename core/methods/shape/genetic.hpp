#pragma once

#include "core/methods/shape/search.hpp"

namespace myofield::shape {

/// The two best survive. Parents are drawn by rank; 80% of the children are crossovers and the rest
/// Gaussian mutations. The search ends when the best energy stalls.
///
/// As published, a crossover takes each gene from either parent, and mutations shrink on a fixed
/// schedule. In the default form a crossover takes one parent's genes plus part of the difference
/// between two others, and mutations are as wide as the population is, so that both keep the scale
/// and the slant of the valley that the population lies in.
struct GeneticAlgorithm {
    static constexpr int elite = 2;
    static constexpr float crossoverShare = 0.8F;
    static constexpr float scheduledGenerations = 300;

    MYOFIELD_HD static void judge(Search& search, float best, Form form) {
        const bool published = form == Form::Published;
        if (search.milestone - best > (published ? 1e-6F : 5e-4F)) {
            search.milestone = best;
            search.stalled = 0;
        } else {
            ++search.stalled;
        }
        search.ended = search.stalled >= (published ? 50 : 12);
    }

    /// `random` is the same for all the genes of a child.
    MYOFIELD_HD static float breed(const Generation& last, int child, int gene, Random random) {
        if (child < elite) return last.gene(last.order[child], gene);
        const auto count = static_cast<float>(last.strategy.candidates);
        const bool crossover = static_cast<float>(child - elite) < crossoverShare * (count - elite);
        // Squaring a uniform number makes the chance of rank r fall as 1 / sqrt(r).
        const auto parent = [&](float amongBest) {
            const float draw = random.uniform();
            return last.gene(last.order[static_cast<int>(draw * draw * amongBest * count)], gene);
        };
        Random own = random.with(gene);
        if (last.strategy.form == Form::Published) {
            const float mother = parent(1);
            if (crossover) return own.uniform() < 0.5F ? mother : parent(1);
            const float left = 1 - static_cast<float>(last.search.steps) / scheduledGenerations;
            return mother + 0.1F * fmaxf(left, 0) * geneScale(gene) * own.gaussian();
        }
        const float mother = parent(0.3F);
        const float father = parent(0.8F);
        const float difference = father - parent(0.8F);
        if (crossover) return mother + (0.3F + 0.6F * random.uniform()) * difference;
        return mother + (0.5F * fabsf(difference) + 0.003F * geneScale(gene)) * own.gaussian();
    }
};

}  // namespace myofield::shape
