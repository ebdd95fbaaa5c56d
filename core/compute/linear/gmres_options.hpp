#pragma once

namespace myofield::solve {

enum class GmresVariant {
    Tuned,  ///< preconditioned, with all inner products of an iteration in one pass
    Plain,  ///< as published: modified Gram-Schmidt, one BLAS call at a time
};

struct GmresOptions {
    GmresVariant variant = GmresVariant::Tuned;
    double tolerance = 1e-6;  ///< on |b - A x| / max(|b|, 1)
    int maxIterations = 500;
    /// Of the tuned variant's preconditioner. 1 is Jacobi's; more needs real eigenvalues.
    int degree = 3;
};

}  // namespace myofield::solve
