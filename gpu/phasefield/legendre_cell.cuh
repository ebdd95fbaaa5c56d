#pragma once

#include "gpu/phasefield/cell.cuh"

namespace myofield::gpu {

/// What all the problems of a launch share.
struct LegendreScheme {
    phasefield::AllenCahn<float> equation;
    std::array<phasefield::LegendreStage, phasefield::maxStages> weights;
};

/// One cell under Runge-Kutta-Legendre. Without edges, g is 1 and costs nothing.
template <bool hasEdges>
struct LegendreCell {
    InnerPixels inner;
    int slot;
    int stride;
    /// From the pixels whose result is wanted. A stage carries news one pixel, so the cell rests
    /// once fewer stages are left in the round.
    int distance;

    CellOf<float> u;
    CellOf<float> forcing;
    float edges[cellSide + 1][cellSide + 1];  ///< with the next row and column
    CellOf<float> first;
    CellOf<float> olderGain;
    CellOf<float> firstRate;

    /// All threads of the block call it. With two sets of seams, a stage needs only one barrier.
    template <class Seams, int Sets>
    __device__ void runRound(const LegendreScheme& scheme, const phasefield::Round& round,
                             Seams (&seams)[Sets]) {
        const float kappa = round.kappa();
        int stagesLeft = round.steps * round.stages;
        for (int step = 0; step < round.steps; ++step) {
            runStage<true>(scheme.equation, scheme.weights[0], kappa, seams, --stagesLeft);
#pragma unroll 1
            for (int stage = 1; stage < round.stages; ++stage) {
                runStage<false>(scheme.equation, scheme.weights[stage], kappa, seams, --stagesLeft);
            }
        }
    }

    /// The largest in the last step.
    __device__ float change() const {
        float largest = 0;
        forEachInCell([&](int r, int c) {
            // fminf turns a NaN into the cap.
            largest =
                fmaxf(largest, fminf(fabsf(u[r][c] - first[r][c]), phasefield::divergentChange));
        });
        return distance == 0 ? largest : 0;
    }

private:
    template <bool isFirst, class Seams, int Sets>
    __device__ void runStage(const phasefield::AllenCahn<float>& equation,
                             const phasefield::LegendreStage& weights, float kappa,
                             Seams (&sets)[Sets], int stagesLeft) {
        Seams& seams = sets[static_cast<unsigned>(stagesLeft) % Sets];
        if (Sets == 1) __syncthreads();
        if (distance <= stagesLeft + 1) seams.give(slot, u);
        __syncthreads();
        if (distance > stagesLeft) return;
        const Rims<float> rims = seams.around(slot, stride);
        CellOf<float> before;
        forEachInCell([&](int r, int c) { before[r][c] = u[r][c]; });
        forEachInCell([&](int r, int c) {
            phasefield::Medium<float> medium{1, 1, 1, forcing[r][c]};
            if constexpr (hasEdges) {
                medium = {edges[r][c], edges[r][c + 1], edges[r + 1][c], forcing[r][c]};
            }
            const float free = equation.rate(neighbourhood(before, rims, r, c), medium);
            const float rate = inner(r, c) ? free : 0;
            if constexpr (isFirst) {
                first[r][c] = before[r][c];
                olderGain[r][c] = 0;
                firstRate[r][c] = rate;
            }
            const float gain = isFirst ? 0 : before[r][c] - first[r][c];
            u[r][c] =
                weights.next(first[r][c], gain, olderGain[r][c], firstRate[r][c], rate, kappa);
            olderGain[r][c] = gain;
        });
    }
};

}  // namespace myofield::gpu
