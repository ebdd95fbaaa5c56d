#pragma once

#include "core/compute/linear/gmres.hpp"
#include "core/compute/team.hpp"

namespace myofield::solve {

inline constexpr int fusedRestart = 4;
inline constexpr int fusedVectors = 2 * fusedRestart + 1;

/// Accelerates the Jacobi iteration for A z = v, from z(0) = 0:
///
///     z(k+1) = z(k-1) + omega (z(k) + (v - A z(k)) / diag(A) - z(k-1))
struct Chebyshev {
    float quarterSquare;
    float omega = 2;

    MYOFIELD_HD explicit Chebyshev(double jacobiRadius)
        : quarterSquare(static_cast<float>(jacobiRadius * jacobiRadius / 4)) {}
    /// Before each step but the first, which is Jacobi's own.
    MYOFIELD_HD void advance() { omega = 1 / (1 - quarterSquare * omega); }
    MYOFIELD_HD float next(float older, float current, float residual, float inverse) const {
        return omega * (current + residual * inverse) + (1 - omega) * older;
    }
};

/// Makes column j of H from the parts of w = A z[j] - v[j] along the basis, and from |w|^2. What is
/// left of w follows by Pythagoras. A z[j] itself is so nearly v[j] that it would cancel there.
MYOFIELD_HD void completeColumn(int j, float square, float* h) {
    constexpr float rounding = 1e-5F;
    float left = square;
    for (int i = 0; i <= j; ++i) left -= h[i] * h[i];
    h[j] += 1;
    h[j + 1] = left > rounding * square ? std::sqrt(left) : 0;
}

/// The tuned Krylov basis, for a Team. It is preconditioned on the right by a Chebyshev polynomial,
/// which needs no inner products, and orthogonalised by classical Gram-Schmidt, whose inner
/// products all ride on the matrix-vector product. The short restart keeps that stable, even in
/// single precision: only x and its residual, which decide when to stop, are double.
template <class Team>
class FusedBasis {
public:
    using Real = float;
    static constexpr int restart = fusedRestart;

    MYOFIELD_HD FusedBasis(Team& team, Vectors<float> work, int degree)
        : team_(team),
          degree_(team.system().jacobiRadius < 1 ? degree : 1),
          v_(work),
          z_(work.from(restart)) {}

    /// v[0] and z[0] stay unnormalised, which saves a pass; `firstScale_` makes up for it.
    MYOFIELD_HD ResidualNorms start(const double* b, const double* x) {
        float* v = v_[0];
        float* z = firstIterate(0);
        const float* inverse = team_.system().inverseDiagonal;
        const Sums<2> squares = team_.sumProducts(x, [=](int row, double product) {
            const double right = b[row];
            const double residual = right - product;
            z[row] = static_cast<float>(residual) * inverse[row];
            v[row] = static_cast<float>(residual);
            return Sums<2>{{residual * residual, right * right}};
        });
        const double norm = std::sqrt(squares.of[0]);
        firstScale_ = 1 / static_cast<float>(norm);
        return {norm, std::sqrt(squares.of[1])};
    }

    /// The index becomes a constant, so that each loop over the basis unrolls.
    template <int J = 0>
    MYOFIELD_HD void extend(int j, float* h) {
        if constexpr (J + 1 < restart) {
            if (j > J) return extend<J + 1>(j, h);
        }
        if constexpr (J > 0) orthonormalise<J>();
        precondition(J);
        project<J>(h);
    }

    template <int Count = 1>
    MYOFIELD_HD void correct(double* x, const float* y, int count) {
        if constexpr (Count < restart) {
            if (count > Count) return correct<Count + 1>(x, y, count);
        }
        Sums<Count, float> weights;
        for (int j = 0; j < Count; ++j) weights.of[j] = y[j] * scaleOf(j);
        const Vectors<float> z = z_;
        team_.forEach([=](int row) {
            float sum = 0;
            for (int j = 0; j < Count; ++j) sum += weights.of[j] * z[j][row];
            x[row] += sum;
        });
    }

private:
    MYOFIELD_HD float scaleOf(int j) const { return j == 0 ? firstScale_ : 1; }

    /// The iterates alternate between z[j] and a spare vector, and must end in z[j].
    MYOFIELD_HD float* firstIterate(int j) const { return z_[degree_ % 2 == 1 ? j : restart]; }

    MYOFIELD_HD void precondition(int j) {
        const float* v = v_[j];
        const float* inverse = team_.system().inverseDiagonal;
        float* current = firstIterate(j);
        float* older = current == z_[j] ? z_[restart] : z_[j];
        Chebyshev polynomial(team_.system().jacobiRadius);
        for (int k = 1; k < degree_; ++k) {
            polynomial.advance();
            const float* before = k > 1 ? older : current;
            const float kept = k > 1 ? 1 : 0;
            team_.forProducts(current, [=](int row, float product) {
                older[row] = polynomial.next(kept * before[row], current[row], v[row] - product,
                                             inverse[row]);
            });
            float* const newest = older;
            older = current;
            current = newest;
        }
    }

    template <int J>
    MYOFIELD_HD void project(float* h) {
        const Vectors<float> v = v_;
        const float scale = scaleOf(J);
        const Sums<J + 2> dots = team_.sumProducts(z_[J], [=](int row, float product) {
            const float w = scale * (product - v[J][row]);
            Sums<J + 2, float> terms;
            for (int i = 0; i <= J; ++i) terms.of[i] = w * v[i][row];
            terms.of[J + 1] = w * w;
            if (J + 1 < restart) v[J + 1][row] = w;
            return terms;
        });
        for (int i = 0; i <= J; ++i) {
            h[i] = static_cast<float>(dots.of[i]) * scaleOf(i);
            parts_.of[i] = h[i] * scaleOf(i);
        }
        completeColumn(J, static_cast<float>(dots.of[J + 1]), h);
        newestNorm_ = h[J + 1];
    }

    /// Put off until v[J] is needed, since the last one never is.
    template <int J>
    MYOFIELD_HD void orthonormalise() {
        const Vectors<float> v = v_;
        const Sums<restart, float> parts = parts_;
        const float scale = 1 / newestNorm_;
        const float* inverse = team_.system().inverseDiagonal;
        float* z = firstIterate(J);
        team_.forEach([=](int row) {
            float w = v[J][row];
            for (int i = 0; i < J; ++i) w -= parts.of[i] * v[i][row];
            z[row] = scale * w * inverse[row];
            v[J][row] = scale * w;
        });
    }

    Team& team_;
    int degree_;
    Vectors<float> v_;
    Vectors<float> z_;
    float firstScale_ = 1;
    float newestNorm_ = 1;
    Sums<restart, float> parts_;
};

}  // namespace myofield::solve
