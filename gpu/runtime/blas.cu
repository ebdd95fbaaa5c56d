#include "gpu/runtime/blas.cuh"

#include <mutex>
#include <vector>

#include "gpu/runtime/check.cuh"

namespace myofield::gpu {
namespace {

std::mutex spareMutex;
std::vector<cublasHandle_t> spareHandles;

}  // namespace

void check(cublasStatus_t status, const char* doing) {
    if (status == CUBLAS_STATUS_ALLOC_FAILED) check(cudaErrorMemoryAllocation, doing);
    if (status != CUBLAS_STATUS_SUCCESS) {
        fail("cuBLAS failed while ", doing, ": ", cublasGetStatusString(status));
    }
}

Blas::Blas() {
    const std::scoped_lock lock(spareMutex);
    if (spareHandles.empty()) {
        check(cublasCreate(&handle_), "starting cuBLAS");
    } else {
        handle_ = spareHandles.back();
        spareHandles.pop_back();
    }
    check(cublasSetStream(handle_, cudaStreamPerThread), "starting cuBLAS");
    check(cublasSetPointerMode(handle_, CUBLAS_POINTER_MODE_HOST), "starting cuBLAS");
}

Blas::~Blas() {
    cudaStreamSynchronize(cudaStreamPerThread);  // the next borrower may be on another stream
    const std::scoped_lock lock(spareMutex);
    spareHandles.push_back(handle_);
}

}  // namespace myofield::gpu
