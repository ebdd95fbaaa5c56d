#pragma once

namespace myofield {

#if defined(__x86_64__) && !defined(__CUDACC__)

template <class Work>
__attribute__((target("avx2,fma"), flatten)) void runWithAvx2(Work& work) {
    work();
}

/// Runs `work`, and all that inlines into it, as AVX2 code where the processor has it. Keep the
/// body to the hot loops: it is compiled twice. Put it inside a parallel region, not around one.
template <class Work>
void vectorised(Work&& work) {
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        runWithAvx2(work);
    } else {
        work();
    }
}

#else

template <class Work>
void vectorised(Work&& work) {
    work();
}

#endif

}  // namespace myofield
