#pragma once

#include <cuda_fp16.h>

#include <cstdint>

// The tensor cores' instructions. NVIDIA's PTX manual says which lane holds which element of a
// fragment. With `portable`, a newer card runs what Turing has to.
namespace myofield::network::cuda {

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
inline constexpr bool ampereOrLater = true;
#else
inline constexpr bool ampereOrLater = false;
#endif

/// Eight channels of a pixel in half precision. Everything is loaded in these units.
using Octet = uint4;

__device__ inline std::uint32_t sharedAddress(const void* shared) {
    return static_cast<std::uint32_t>(__cvta_generic_to_shared(shared));
}

/// Four 8 x 8 matrices. Each lane names one row.
__device__ inline uint4 loadMatrices(const Octet* row) {
    uint4 fragment;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(fragment.x), "=r"(fragment.y), "=r"(fragment.z), "=r"(fragment.w)
                 : "r"(sharedAddress(row))
                 : "memory");
    return fragment;
}

__device__ inline void multiplyEight(float* sums, unsigned a0, unsigned a1, unsigned b) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, "
        "{%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a0), "r"(a1), "r"(b));
}

template <bool portable>
__device__ void multiplySixteen(float* sums, const uint4& a, unsigned b0, unsigned b1) {
    if constexpr (portable || !ampereOrLater) {
        multiplyEight(sums, a.x, a.y, b0);
        multiplyEight(sums, a.z, a.w, b1);
    } else {
        asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
            "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
            : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
            : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
    }
}

/// A warp adds the product of two 16 x 16 matrices to its eight `sums` a lane.
template <bool portable>
__device__ void multiply(float* sums, const uint4& pixels, const uint4& weights) {
    multiplySixteen<portable>(sums, pixels, weights.x, weights.y);
    multiplySixteen<portable>(sums + 4, pixels, weights.z, weights.w);
}

/// Starts a copy to shared memory, or writes zeros unless `present`.
template <bool portable>
__device__ void startCopy(Octet* to, const Octet* from, bool present = true) {
    if constexpr (portable || !ampereOrLater) {
        *to = present ? __ldg(from) : Octet{};
    } else {
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(sharedAddress(to)),
                     "l"(from), "r"(present ? 16 : 0)
                     : "memory");
    }
}

/// Makes one group of the copies that this thread has started since the last call.
__device__ inline void groupCopies() {
    if constexpr (ampereOrLater) asm volatile("cp.async.commit_group;" ::: "memory");
}

/// Waits for all of this thread's groups but the latest `pending`, which is at most 2.
__device__ inline void awaitCopies(int pending) {
    if constexpr (ampereOrLater) {
        if (pending == 0) asm volatile("cp.async.wait_group 0;" ::: "memory");
        if (pending == 1) asm volatile("cp.async.wait_group 1;" ::: "memory");
        if (pending == 2) asm volatile("cp.async.wait_group 2;" ::: "memory");
    }
}

}  // namespace myofield::network::cuda
