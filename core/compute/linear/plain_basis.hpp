#pragma once

#include "core/compute/linear/gmres.hpp"

namespace myofield::solve {

inline constexpr int plainVectors = 11;

/// The Krylov basis as published: modified Gram-Schmidt with no preconditioner, from the Algebra's
/// multiply, dot, norm, axpy and scale.
template <class Algebra>
class PlainBasis {
public:
    using Real = double;
    static constexpr int restart = plainVectors - 1;

    PlainBasis(Algebra& algebra, Vectors<double> work) : algebra_(algebra), v_(work) {}

    ResidualNorms start(const double* b, const double* x) {
        algebra_.multiply(x, v_[0]);
        algebra_.axpy(-1, b, v_[0]);
        const double norm = algebra_.norm(v_[0]);
        factor_ = -1 / norm;
        return {norm, algebra_.norm(b)};
    }

    void extend(int j, double* h) {
        algebra_.scale(factor_, v_[j]);
        algebra_.multiply(v_[j], v_[j + 1]);
        for (int i = 0; i <= j; ++i) {
            h[i] = algebra_.dot(v_[i], v_[j + 1]);
            algebra_.axpy(-h[i], v_[i], v_[j + 1]);
        }
        h[j + 1] = algebra_.norm(v_[j + 1]);
        factor_ = 1 / h[j + 1];
    }

    void correct(double* x, const double* y, int count) {
        for (int j = 0; j < count; ++j) algebra_.axpy(y[j], v_[j], x);
    }

private:
    Algebra& algebra_;
    Vectors<double> v_;
    double factor_ = 1;  ///< normalises the newest vector, if it comes to be used
};

}  // namespace myofield::solve
