#pragma once

#include "core/methods/phasefield/equation.hpp"
#include "core/methods/phasefield/kernels.hpp"

namespace myofield::phasefield {

/// The five stages of Runge-Kutta-Merson at one inner pixel. Each evaluates its k and writes the
/// next stage's argument, into `odd` and `even` in turn:
///
///     k1 = f(u)                        k4 = f(u + tau (k1 + 3 k3) / 8)
///     k2 = f(u + tau k1 / 3)           k5 = f(u + tau (k1 - 3 k3 + 4 k4) / 2)
///     k3 = f(u + tau (k1 + k2) / 6)    u' = u + tau (k1 + 4 k4 + k5) / 6, left in `odd`
///
/// The last stage returns the error, tau |k1/15 - 3 k3/10 + 4 k4/15 - k5/30|.
struct MersonStages {
    AllenCahn<double> equation;
    const float* edges;
    const float* forcing;
    const double* u;
    double *odd, *even, *k1, *k3, *k4;
    int columns;
    double tau;

    template <int stage>
    MYOFIELD_HD double run(std::ptrdiff_t i) const {
        const double* argument = stage == 1 ? u : (stage % 2 == 0 ? odd : even);
        const double k = equation.rateAt(argument, edges, forcing, i, columns);
        if constexpr (stage == 1) {
            k1[i] = k;
            odd[i] = u[i] + tau * (1.0 / 3) * k;
        } else if constexpr (stage == 2) {
            even[i] = u[i] + tau * (1.0 / 6) * (k1[i] + k);
        } else if constexpr (stage == 3) {
            k3[i] = k;
            odd[i] = u[i] + tau * 0.125 * (k1[i] + 3 * k);
        } else if constexpr (stage == 4) {
            k4[i] = k;
            even[i] = u[i] + tau * 0.5 * (k1[i] - 3 * k3[i] + 4 * k);
        } else {
            const double error = tau * (1.0 / 30) * std::abs(2 * k1[i] - 9 * k3[i] + 8 * k4[i] - k);
            odd[i] = u[i] + tau * (1.0 / 6) * (k1[i] + 4 * k4[i] + k);
            return error < HUGE_VAL ? error : HUGE_VAL;  // a maximum would drop a NaN
        }
        return 0;
    }
};

/// The published form: each problem under its own step control, `threads` of them at a time.
std::unique_ptr<Integrator> mersonIntegrator(const std::vector<Problem>& problems,
                                             const Evolution& evolution, Kernels& kernels,
                                             int threads);

}  // namespace myofield::phasefield
