#pragma once

#include "core/solve/gmres.hpp"
#include "core/solve/rgcsr.hpp"
#include "core/solve/team.hpp"

namespace myofield::solve {

/// The tuned Krylov basis, for a Team. It is preconditioned on the right by a Chebyshev polynomial
/// in the Jacobi iteration, which needs no inner products, and orthogonalised by classical
/// Gram-Schmidt, whose inner products all ride on the matrix-vector product. The short restart
/// keeps that stable.
template <class Team>
class FusedBasis {
public:
    static constexpr int restart = 4;
    static constexpr int vectorCount = 2 * restart + 2;

    MYOFIELD_HD FusedBasis(Team& team, const SystemView& system, Vectors work, int degree)
        : team_(team),
          inverseDiagonal_(system.inverseDiagonal),
          radius_(system.jacobiRadius),
          degree_(system.jacobiRadius < 1 ? degree : 1),
          v_(work),
          z_(work.from(restart + 1)) {}

    /// v[0] and z[0] stay unnormalised, which saves a pass; `firstScale_` makes up for it.
    MYOFIELD_HD ResidualNorms start(const double* b, const double* x) {
        double* v = v_[0];
        double* z = firstIterate(0);
        const double* inverse = inverseDiagonal_;
        const Sums<2> squares = team_.sumProducts(x, [=](int row, double product) {
            const double residual = b[row] - product;
            v[row] = residual;
            z[row] = residual * inverse[row];
            return Sums<2>{{residual * residual, b[row] * b[row]}};
        });
        const double norm = std::sqrt(squares.of[0]);
        firstScale_ = 1 / norm;
        return {norm, std::sqrt(squares.of[1])};
    }

    /// The index becomes a constant, so that each loop over the basis unrolls.
    template <int J = 0>
    MYOFIELD_HD void extend(int j, double* h) {
        if constexpr (J + 1 < restart) {
            if (j > J) return extend<J + 1>(j, h);
        }
        if constexpr (J > 0) orthonormalise<J>();
        precondition(J);
        project<J>(h);
    }

    MYOFIELD_HD void correct(double* x, const double* y, int count) {
        for (int j = 0; j < count; j += 2) {
            const double* z = z_[j];
            const double* next = z_[j + 1 < count ? j + 1 : j];
            const double weight = y[j] * scaleOf(j);
            const double nextWeight = j + 1 < count ? y[j + 1] : 0;
            team_.forEach([=](int row) { x[row] += weight * z[row] + nextWeight * next[row]; });
        }
    }

private:
    MYOFIELD_HD double scaleOf(int j) const { return j == 0 ? firstScale_ : 1; }

    /// The iterates alternate between z[j] and a spare vector, and must end in z[j].
    MYOFIELD_HD double* firstIterate(int j) const { return z_[degree_ % 2 == 1 ? j : restart]; }

    /// z(k+1) = z(k-1) + omega (z(k) + (v - A z(k)) / diag(A) - z(k-1)), from z(0) = 0
    MYOFIELD_HD void precondition(int j) {
        const double* v = v_[j];
        const double* inverse = inverseDiagonal_;
        double* current = firstIterate(j);
        double* older = current == z_[j] ? z_[restart] : z_[j];
        double omega = 2;
        for (int k = 1; k < degree_; ++k) {
            omega = 1 / (1 - radius_ * radius_ * omega / 4);
            const double* before = k > 1 ? older : current;
            const double kept = k > 1 ? 1 - omega : 0;
            team_.forProducts(current, [=](int row, double product) {
                const double jacobi = current[row] + (v[row] - product) * inverse[row];
                older[row] = omega * jacobi + kept * before[row];
            });
            double* const newest = older;
            older = current;
            current = newest;
        }
    }

    /// v[J + 1] = A z[J], with its parts along the basis; what is left follows by Pythagoras.
    template <int J>
    MYOFIELD_HD void project(double* h) {
        const Vectors v = v_;
        const double scale = scaleOf(J);
        const Sums<J + 2> dots = team_.sumProducts(z_[J], [=](int row, double product) {
            const double w = scale * product;
            Sums<J + 2> terms;
            for (int i = 0; i <= J; ++i) terms.of[i] = w * v[i][row];
            terms.of[J + 1] = w * w;
            v[J + 1][row] = w;
            return terms;
        });
        double left = dots.of[J + 1];
        for (int i = 0; i <= J; ++i) {
            h[i] = dots.of[i] * scaleOf(i);
            parts_.of[i] = h[i] * scaleOf(i);
            left -= h[i] * h[i];
        }
        newestNorm_ = h[J + 1] = left > 0 ? std::sqrt(left) : 0;
    }

    /// Put off until v[J] is needed, since the last one never is.
    template <int J>
    MYOFIELD_HD void orthonormalise() {
        const Vectors v = v_;
        const Sums<restart> parts = parts_;
        const double scale = 1 / newestNorm_;
        const double* inverse = inverseDiagonal_;
        double* z = firstIterate(J);
        team_.forEach([=](int row) {
            double w = v[J][row];
            for (int i = 0; i < J; ++i) w -= parts.of[i] * v[i][row];
            v[J][row] = scale * w;
            z[row] = scale * w * inverse[row];
        });
    }

    Team& team_;
    const double* inverseDiagonal_;
    double radius_;
    int degree_;
    Vectors v_;
    Vectors z_;
    double firstScale_ = 1;
    double newestNorm_ = 1;
    Sums<restart> parts_;
};

}  // namespace myofield::solve
