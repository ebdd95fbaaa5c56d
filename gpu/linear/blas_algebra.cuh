#pragma once

#include "gpu/linear/device_matrix.cuh"
#include "gpu/runtime/blas.cuh"

namespace myofield::gpu {

/// The vector work of the plain GMRES, as published: each inner product returns to the host.
class BlasAlgebra {
public:
    explicit BlasAlgebra(const DeviceMatrix& matrix) : matrix_(matrix), rows_(matrix.rows()) {}

    void multiply(const double* x, double* y) const { matrix_.multiply(x, y); }
    double dot(const double* x, const double* y) const {
        double result = 0;
        check(cublasDdot(blas_, rows_, x, 1, y, 1, &result), "forming an inner product");
        return result;
    }
    double norm(const double* x) const {
        double result = 0;
        check(cublasDnrm2(blas_, rows_, x, 1, &result), "forming a norm");
        return result;
    }
    void axpy(double a, const double* x, double* y) const {
        check(cublasDaxpy(blas_, rows_, &a, x, 1, y, 1), "adding vectors");
    }
    void scale(double a, double* x) const {
        check(cublasDscal(blas_, rows_, &a, x, 1), "scaling a vector");
    }

private:
    Blas blas_;
    const DeviceMatrix& matrix_;
    int rows_;
};

}  // namespace myofield::gpu
