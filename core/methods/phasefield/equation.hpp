#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <type_traits>

#include "core/methods/phasefield/evolution.hpp"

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
        const Real well =
            (u.centre - u.centre * u.centre) * (u.centre * overWidth2 - overWidth2 / 2);
        return well + forcing * root(backX * overStepX2 * backX + backY * overStepY2 * backY);
    }

    /// A neighbour shares each flux, so a compiler that sees both pixels computes it once.
    MYOFIELD_HD Real rate(const Neighbourhood<Real>& u, const Medium<Real>& m) const {
        const Real inflow = (u.centre - u.west) * overStepX2 + (u.centre - u.north) * overStepY2;
        return m.edgeEast * ((u.east - u.centre) * overStepX2) +
               m.edgeSouth * ((u.south - u.centre) * overStepY2) +
               m.edge * (source(u, m.forcing) - inflow);
    }

    /// At element i of arrays whose rows lie `stride` apart. Without edges, g is 1.
    template <bool hasEdges = true>
    MYOFIELD_HD Real rateAt(const Real* u, const float* edges, const float* forcing,
                            std::ptrdiff_t i, std::ptrdiff_t stride) const {
        const Neighbourhood<Real> around{u[i], u[i - 1], u[i + 1], u[i - stride], u[i + stride]};
        if constexpr (hasEdges) {
            return rate(around, {edges[i], edges[i + 1], edges[i + stride], forcing[i]});
        } else {
            return rate(around, {1, 1, 1, forcing[i]});
        }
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

/// g, written out even where the problem has none.
inline Image<float> edgesOf(const Problem& problem) {
    return problem.edges.empty() ? Image<float>(problem.start.columns(), problem.start.rows(), 1)
                                 : problem.edges;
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
