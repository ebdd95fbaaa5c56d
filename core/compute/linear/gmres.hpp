#pragma once

#include <cmath>
#include <cstddef>

#include "core/base/host_device.hpp"
#include "core/compute/linear/gmres_options.hpp"

// Before a template that is given host-only types in one place and device-only types in another.
#ifdef __CUDACC__
#define MYOFIELD_EITHER_SIDE _Pragma("nv_exec_check_disable")
#else
#define MYOFIELD_EITHER_SIDE
#endif

namespace myofield::solve {

struct GmresResult {
    bool converged = true;
    int iterations = 0;
    double residual = 0;  ///< measured like the tolerance, from x itself; NaN after a breakdown
};

struct ResidualNorms {
    double residual = 0;
    double rightSide = 0;
};

/// Vectors of one length, side by side in memory.
template <class Real>
struct Vectors {
    Real* data = nullptr;
    std::size_t stride = 0;

    MYOFIELD_HD Real* operator[](int index) const { return data + index * stride; }
    MYOFIELD_HD Vectors from(int index) const { return {(*this)[index], stride}; }
};

/// Keeps each vector on a cache line's boundary, and apart from the next in the cache's sets.
constexpr std::size_t alignedLength(std::size_t length) {
    return ((length + 31) / 32 | 1U) * 32;
}

/// The small problem min |beta e1 - H y| of GMRES, kept triangular by Givens rotations.
template <int Size, class Real>
class LeastSquares {
public:
    MYOFIELD_HD explicit LeastSquares(Real beta) { right_[0] = beta; }

    /// Where column j of H goes: j + 2 entries.
    MYOFIELD_HD Real* column(int j) { return columns_[j]; }

    /// Takes in column j, and gives the least residual so far.
    MYOFIELD_HD Real rotate(int j) {
        Real* h = columns_[j];
        for (int i = 0; i < j; ++i) {
            const Real upper = cosines_[i] * h[i] + sines_[i] * h[i + 1];
            h[i + 1] = cosines_[i] * h[i + 1] - sines_[i] * h[i];
            h[i] = upper;
        }
        const Real length = std::sqrt(h[j] * h[j] + h[j + 1] * h[j + 1]);
        cosines_[j] = h[j] / length;
        sines_[j] = h[j + 1] / length;
        h[j] = length;
        right_[j + 1] = -sines_[j] * right_[j];
        right_[j] *= cosines_[j];
        return std::abs(right_[j + 1]);
    }

    /// y, for the first `count` columns. Call it once.
    MYOFIELD_HD const Real* solve(int count) {
        for (int j = count - 1; j >= 0; --j) {
            right_[j] /= columns_[j][j];
            for (int i = 0; i < j; ++i) right_[i] -= columns_[j][i] * right_[j];
        }
        return right_;
    }

private:
    Real columns_[Size][Size + 1];
    Real cosines_[Size];
    Real sines_[Size];
    Real right_[Size + 1];
};

/// Restarted GMRES (Saad and Schultz), from the x that it is given. The Basis does all work on
/// long vectors: start() begins at the residual, extend() adds a vector and gives its column of H,
/// and correct() adds a combination to x. Every thread of a team makes the same call.
MYOFIELD_EITHER_SIDE
template <class Basis>
MYOFIELD_HD GmresResult gmres(Basis& basis, const double* b, double* x,
                              const GmresOptions& options) {
    GmresResult result;
    while (true) {
        const ResidualNorms norms = basis.start(b, x);
        const double scale = norms.rightSide > 1 ? norms.rightSide : 1;
        result.residual = norms.residual / scale;
        result.converged = result.residual <= options.tolerance;
        if (!(result.residual > options.tolerance) || result.iterations >= options.maxIterations) {
            return result;
        }

        using Real = typename Basis::Real;
        LeastSquares<Basis::restart, Real> small(static_cast<Real>(norms.residual));
        int count = 0;
        const auto enough = static_cast<Real>(options.tolerance * scale);
        Real estimate = 0;
        do {
            basis.extend(count, small.column(count));
            estimate = small.rotate(count++);
        } while (++result.iterations < options.maxIterations && count < Basis::restart &&
                 estimate > enough);
        basis.correct(x, small.solve(count), count);
    }
}

}  // namespace myofield::solve
