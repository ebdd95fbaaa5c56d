#pragma once

// Marks the arithmetic of one pixel, which the CPU loops and the GPU kernels share.
#ifdef __CUDACC__
#define MYOFIELD_HD __host__ __device__ __forceinline__
#else
#define MYOFIELD_HD inline
#endif
