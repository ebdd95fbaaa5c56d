#pragma once

#include "gpu/network/instructions.cuh"

// Hopper's products by groups of four warps, which read both matrices from shared memory while the
// warps go on. Only code built for sm_90a has them.
namespace myofield::network::cuda::warpgroup {

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
inline constexpr bool available = true;
#define MYOFIELD_ON_HOPPER(...) asm volatile(__VA_ARGS__)
#else
inline constexpr bool available = false;
#define MYOFIELD_ON_HOPPER(...)
#endif

/// Describes a matrix of 16 channels whose rows follow each other from `first` on. The second octet
/// of each row lies `pitch` octets after its first.
__device__ inline std::uint64_t matrixAt(const Octet* first, int pitch) {
    constexpr std::uint64_t eightRows = std::uint64_t{8} << 32;
    return eightRows | (sharedAddress(first) / 16 % (1U << 14) | pitch << 16);
}

/// Lets the products see what this thread has written to shared memory.
__device__ inline void publishShared() {
    MYOFIELD_ON_HOPPER("fence.proxy.async.shared::cta;" ::: "memory");
}
__device__ inline void begin() {
    MYOFIELD_ON_HOPPER("wgmma.fence.sync.aligned;" ::: "memory");
}
__device__ inline void commit() {
    MYOFIELD_ON_HOPPER("wgmma.commit_group.sync.aligned;" ::: "memory");
}
__device__ inline void await() {
    MYOFIELD_ON_HOPPER("wgmma.wait_group.sync.aligned 0;" ::: "memory");
}
/// Keeps the compiler from moving a use of `sum` past the call before or after this one.
__device__ inline void pin([[maybe_unused]] float& sum) {
    MYOFIELD_ON_HOPPER("" : "+f"(sum)::"memory");
}

// The instruction names each register of its sums.
#define MYOFIELD_SUMS(i)                                                                       \
    "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3]), "+f"(sums[i + 4]), \
        "+f"(sums[i + 5]), "+f"(sums[i + 6]), "+f"(sums[i + 7])
#define MYOFIELD_SUMS_16 MYOFIELD_SUMS(0)
#define MYOFIELD_SUMS_48 MYOFIELD_SUMS_16, MYOFIELD_SUMS(8), MYOFIELD_SUMS(16)
#define MYOFIELD_SUMS_80 MYOFIELD_SUMS_48, MYOFIELD_SUMS(24), MYOFIELD_SUMS(32)
#define MYOFIELD_SUMS_96 MYOFIELD_SUMS_80, MYOFIELD_SUMS(40)
#define MYOFIELD_SUMS_112 MYOFIELD_SUMS_96, MYOFIELD_SUMS(48)
#define MYOFIELD_NAMES_16 "%2,%3,%4,%5,%6,%7,%8,%9"
#define MYOFIELD_NAMES_48 \
    MYOFIELD_NAMES_16 ",%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,%25"
#define MYOFIELD_NAMES_80 \
    MYOFIELD_NAMES_48 ",%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41"
#define MYOFIELD_NAMES_96 MYOFIELD_NAMES_80 ",%42,%43,%44,%45,%46,%47,%48,%49"
#define MYOFIELD_NAMES_112 MYOFIELD_NAMES_96 ",%50,%51,%52,%53,%54,%55,%56,%57"
#define MYOFIELD_MULTIPLY(outputs)                                                  \
    __device__ inline void multiply([[maybe_unused]] float(&sums)[outputs / 2],     \
                                    [[maybe_unused]] std::uint64_t pixels,          \
                                    [[maybe_unused]] std::uint64_t weights) {       \
        MYOFIELD_ON_HOPPER("wgmma.mma_async.sync.aligned.m64n" #outputs             \
                           "k16.f32.f16.f16 {" MYOFIELD_NAMES_##outputs             \
                           "}, %0, %1, 1, 1, 1, 0, 0;"                              \
                           : "+l"(pixels), "+l"(weights), MYOFIELD_SUMS_##outputs); \
    }

// Each starts to add 64 pixels times 16 channels times so many outputs to `sums`.
MYOFIELD_MULTIPLY(16)
MYOFIELD_MULTIPLY(48)
MYOFIELD_MULTIPLY(80)
MYOFIELD_MULTIPLY(96)
MYOFIELD_MULTIPLY(112)

}  // namespace myofield::network::cuda::warpgroup
