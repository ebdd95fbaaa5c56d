#pragma once

#include "core/methods/motion/solver/kernels.hpp"

namespace myofield::motion {

/// One pair's place in its iteration.
struct PairState {
    float cost = 0;       ///< of the best parameters, with the penalty
    float meanCost = 0;   ///< of their pixels alone
    float damping = 0;    ///< Levenberg-Marquardt's mu
    float growth = 2;     ///< its factor at the next refusal
    float predicted = 0;  ///< the gain that the trial step should bring
    int squeezed = 0;     ///< whether the best parameters touch the fold barrier
    int active = 1;       ///< not yet done with this level
    int moved = 1;        ///< active, and in need of new normal equations
};

/// Which pairs a stage works on.
enum class Gate { All, Active, Moved };

/// The memory of a batch and of its plan's tables, wherever they are.
struct BatchView {
    const std::uint16_t* frames = nullptr;
    const FramePair* pairs = nullptr;
    PairState* states = nullptr;
    float* costs = nullptr;
    float* keptArrays = nullptr;
    float* scratchArrays = nullptr;
    const StencilEntry* stencil = nullptr;
    const int* productOffsets = nullptr;
    const float* penalties = nullptr;
    std::size_t keptSize = 0;
    std::size_t scratchSize = 0;
    int steps = 0;

    MYOFIELD_HD float* kept(int pair) const { return keptArrays + pair * keptSize; }
    MYOFIELD_HD float* scratch(int pair) const { return scratchArrays + pair * scratchSize; }
    MYOFIELD_HD bool passes(int pair, Gate gate) const {
        return gate == Gate::All ||
               (gate == Gate::Active ? states[pair].active : states[pair].moved) != 0;
    }
};

}  // namespace myofield::motion
