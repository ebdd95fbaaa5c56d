#pragma once

#include <cublas_v2.h>

namespace myofield::gpu {

void check(cublasStatus_t status, const char* doing);

/// The loan of a cuBLAS handle on the calling thread's stream, in host pointer mode. Handles are
/// kept for the next solve, because making one takes longer than most solves do.
class Blas {
public:
    Blas();
    ~Blas();
    Blas(const Blas&) = delete;
    Blas& operator=(const Blas&) = delete;

    operator cublasHandle_t() const { return handle_; }

private:
    cublasHandle_t handle_ = nullptr;
};

}  // namespace myofield::gpu
