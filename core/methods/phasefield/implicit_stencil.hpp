#pragma once

#include "core/methods/phasefield/equation.hpp"

namespace myofield::phasefield {

/// I - tau div g grad as a solve::System, without a stored matrix. The rows of the border are the
/// identity's. A product has no branch, so it reads up to a row beyond either end of a vector.
template <bool hasEdges>
struct ImplicitStencil {
    int rows;               ///< of the matrix
    int columns;            ///< of the image
    double alongX, alongY;  ///< tau / h^2
    double jacobiRadius;
    const float* edges;
    const float* inverseDiagonal;  ///< 0 on the border, where every vector is 0

    template <class Real>
    MYOFIELD_HD Real times(const Neighbourhood<Real>& x, Real g, Real gEast, Real gSouth) const {
        const Real acrossX = g * (x.centre - x.west) - gEast * (x.east - x.centre);
        const Real acrossY = g * (x.centre - x.north) - gSouth * (x.south - x.centre);
        return x.centre + static_cast<Real>(alongX) * acrossX + static_cast<Real>(alongY) * acrossY;
    }

    template <class Real>
    MYOFIELD_HD Neighbourhood<Real> around(int i, const Real* x) const {
        return {x[i], x[i - 1], x[i + 1], x[i - columns], x[i + columns]};
    }

    template <class Real>
    MYOFIELD_HD Real rowTimes(int i, const Real* x) const {
        const Real inner = times<Real>(around(i, x), edge(i), edge(i + 1), edge(i + columns));
        return inverseDiagonal[i] > 0 ? inner : x[i];
    }

    MYOFIELD_HD float edge(int i) const { return hasEdges ? edges[i] : 1; }
    MYOFIELD_HD double diagonal(double g, double gEast, double gSouth) const {
        return 1 + alongX * (g + gEast) + alongY * (g + gSouth);
    }
};

}  // namespace myofield::phasefield
