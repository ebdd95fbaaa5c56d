#pragma once

#include "core/methods/shape/search.hpp"

namespace myofield::shape {

/// Candidate 0 is the best point so far, and the next 2 x genes are its complete poll: one mesh
/// step each way along each axis. The mesh halves when the poll fails.
///
/// As published, the mesh doubles when it succeeds. The default form instead adds candidates that
/// move all genes at once: to the vertices of the last poll's parabolas, onwards along the
/// recent path, and both together. That follows a slanting valley in far fewer polls.
struct PatternSearch {
    static constexpr int leaps = 3;  // of each of the three kinds
    static constexpr float firstMesh = 0.125F;
    static constexpr float lastMesh = 1e-3F;
    static constexpr float leastSlope = 0.005F;  // a poll that gains less has failed

    MYOFIELD_HD static int candidates(int genes, Form form) {
        return 1 + 2 * genes + (form == Form::Default ? 3 * leaps : 0);
    }

    MYOFIELD_HD static void judge(Search& search, float gain, Form form) {
        if (search.steps == 0) {
            search.mesh = firstMesh;
        } else if (form == Form::Published) {
            search.mesh = gain > 0 ? fminf(2 * search.mesh, 1) : search.mesh / 2;
        } else if (gain > leastSlope * search.mesh) {
            search.mesh = fminf(1.1F * search.mesh, 2 * firstMesh);
        } else {
            search.mesh = fmaxf(search.mesh / 2, lastMesh);
        }
        search.ended = search.mesh <= (form == Form::Published ? 1e-6F : lastMesh);
    }

    MYOFIELD_HD static float breed(const Generation& last, int candidate, int gene) {
        const float best = last.gene(last.order[0], gene);
        const int polled = 2 * last.strategy.genes;
        if (candidate <= polled) {
            if (candidate == 0 || (candidate - 1) / 2 != gene) return best;
            return best + (candidate % 2 == 1 ? 1.0F : -1.0F) * last.search.mesh * geneScale(gene);
        }
        const int memory = last.strategy.candidates;
        const float trail = last.search.steps == 1 ? best : last.gene(memory, gene);
        if (candidate == memory) return trail + 0.1F * (best - trail);
        const int leap = candidate - polled - 1;
        const float length = quotient(1, static_cast<float>(1 << (leap % leaps)));
        if (leap < leaps) return last.gene(0, gene) + length * toVertex(last, gene);
        if (leap < 2 * leaps) return best + length * (best - trail);
        return best + length * (best - trail + toVertex(last, gene) / 2);
    }

private:
    /// The move along one axis to the least of the parabola through its three polled energies.
    MYOFIELD_HD static float toVertex(const Generation& last, int gene) {
        const int ahead = 1 + 2 * gene;
        const int behind = ahead + 1;
        const float fall = last.energies[behind] - last.energies[ahead];
        const float bend = last.energies[behind] + last.energies[ahead] - 2 * last.energies[0];
        const float meshes = quotient(fall, fmaxf(2 * bend, fabsf(fall) / 2) + 1e-12F);
        return meshes * (last.gene(ahead, gene) - last.gene(behind, gene)) / 2;
    }
};

}  // namespace myofield::shape
