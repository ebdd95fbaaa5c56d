#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <type_traits>

#include "core/phasefield/evolution.hpp"

namespace myofield::phasefield {

template <class Real>
struct Neighbourhood {
    Real centre, west, east, north, south;
};

/// What stays fixed at one pixel: g there and at the next pixel along each axis, and F.
template <class Real>
struct Medium {
    Real edge, edgeEast, edgeSouth, forcing;
};

/// du/dt at one pixel, with a backward gradient and a forward divergence:
///
///     div(g grad u) + g (u (1 - u) (u - 1/2) / xi^2 + F |grad u|)
template <class Real>
struct AllenCahn {
    Real overStepX2, overStepY2, overWidth2;

    explicit AllenCahn(const Evolution& evolution)
        : overStepX2(static_cast<Real>(1 / (evolution.stepX * evolution.stepX))),
          overStepY2(static_cast<Real>(1 / (evolution.stepY * evolution.stepY))),
          overWidth2(static_cast<Real>(1 / (evolution.width * evolution.width))) {}

    /// The part that the semi-implicit form takes explicitly, before the factor g.
    MYOFIELD_HD Real source(const Neighbourhood<Real>& u, Real forcing) const {
        const Real backX = u.centre - u.west;
        const Real backY = u.centre - u.north;
        const Real well = (u.centre - u.centre * u.centre) * (u.centre - Real(0.5));
        return well * overWidth2 +
               forcing * root(backX * overStepX2 * backX + backY * overStepY2 * backY);
    }

    MYOFIELD_HD Real rate(const Neighbourhood<Real>& u, const Medium<Real>& m) const {
        const Real alongX = m.edgeEast * (u.east - u.centre) - m.edge * (u.centre - u.west);
        const Real alongY = m.edgeSouth * (u.south - u.centre) - m.edge * (u.centre - u.north);
        return alongX * overStepX2 + alongY * overStepY2 + m.edge * source(u, m.forcing);
    }

    /// At element i of arrays whose rows lie `stride` apart.
    MYOFIELD_HD Real rateAt(const Real* u, const float* edges, const float* forcing,
                            std::ptrdiff_t i, std::ptrdiff_t stride) const {
        return rate({u[i], u[i - 1], u[i + 1], u[i - stride], u[i + stride]},
                    {edges[i], edges[i + 1], edges[i + stride], forcing[i]});
    }

private:
    static MYOFIELD_HD Real root(Real square) {
#ifdef __CUDA_ARCH__
        if constexpr (std::is_same_v<Real, float>) {
            float result;  // one instruction, good to an ulp or two; the exact root takes ten
            asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(square));
            return result;
        }
#endif
        return std::sqrt(square);
    }
};

/// A front rests once no pixel has changed by `restChange` over restWindow() of time.
inline constexpr double restChange = 0.005;

inline double restWindow(const Evolution& evolution) {
    const double step = std::min(evolution.stepX, evolution.stepY);
    return 16 * step * step;
}

/// The start of a problem, with its border at zero.
template <class Real>
Image<Real> startWithZeroBorder(const Problem& problem) {
    Image<Real> field(problem.start.columns(), problem.start.rows());
    for (int y = 1; y + 1 < field.rows(); ++y) {
        for (int x = 1; x + 1 < field.columns(); ++x) field(x, y) = problem.start(x, y);
    }
    return field;
}

}  // namespace myofield::phasefield
