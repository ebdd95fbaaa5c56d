#pragma once

#include <cstdint>

#include "core/methods/filters/planes.hpp"
#include "gpu/runtime/launch.cuh"

// How the filters' threads divide planes among them, and move samples in wide loads and stores.
namespace myofield::filters {

template <class T, int N>
struct alignas(sizeof(T) * N < 16 ? sizeof(T) * N : 16) Pack {
    T at[N];
};

template <int N, class T>
__device__ __forceinline__ bool startsPack(const T* address) {
    return reinterpret_cast<std::uintptr_t>(address) % alignof(Pack<T, N>) == 0;
}

/// Whether every row is a whole number of aligned packs.
template <int N, class T>
__device__ __forceinline__ bool rowsHoldPacks(ImageView<T> image) {
    return image.columns % N == 0 && startsPack<N>(image.data);
}

template <int N, class T>
__device__ __forceinline__ Pack<T, N> packAt(const T* aligned) {
    return *reinterpret_cast<const Pack<T, N>*>(aligned);
}

/// Samples from `first` on, of a line of `length`; the last is repeated beyond its end.
template <int N, class T, class Index>
__device__ __forceinline__ Pack<T, N> loadPack(const T* line, Index first, Index length) {
    if (first + N <= length && startsPack<N>(line + first)) {
        return packAt<N>(line + first);
    }
    Pack<T, N> pack;
#pragma unroll
    for (int i = 0; i < N; ++i) pack.at[i] = line[first + i < length ? first + i : length - 1];
    return pack;
}

/// Packs at column `x` of `Rows` rows from `top` on; the last column and row repeat. One choice for
/// them all lets their loads be in flight together.
template <int N, int Rows, class T>
__device__ __forceinline__ void loadRows(ImageView<const T> image, int x, int top,
                                         Pack<T, N> (&rows)[Rows]) {
    if (rowsHoldPacks<N>(image) && x % N == 0 && x < image.columns) {
#pragma unroll
        for (int j = 0; j < Rows; ++j) rows[j] = packAt<N>(&image(x, min(top + j, image.rows - 1)));
        return;
    }
#pragma unroll
    for (int i = 0; i < N * Rows; ++i) {
        rows[i / N].at[i % N] =
            image(min(x + i % N, image.columns - 1), min(top + i / N, image.rows - 1));
    }
}

/// Drops what lies beyond the line's end.
template <int N, class T, class Index>
__device__ __forceinline__ void storePack(const Pack<T, N>& pack, T* line, Index first,
                                          Index length) {
    if (first + N <= length && startsPack<N>(line + first)) {
        *reinterpret_cast<Pack<T, N>*>(line + first) = pack;
        return;
    }
#pragma unroll
    for (int i = 0; i < N; ++i) {
        if (first + i < length) line[first + i] = pack.at[i];
    }
}

/// Calls `work(pack, first, count)` for this thread's share of the 16-byte packs that cover `size`
/// samples. Only the last has a `count` below its width.
template <class T, class Work>
__device__ __forceinline__ void forEachPack(const T* samples, std::size_t size, Work work) {
    constexpr int width = 16 / sizeof(T);
    constexpr int inFlight = 4;
    const std::size_t stride = std::size_t{gridDim.x} * blockDim.x * width;
    std::size_t first = (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x) * width;
    if (startsPack<width>(samples)) {
        for (; first + (inFlight - 1) * stride + width <= size; first += inFlight * stride) {
            uint4 words[inFlight];
#pragma unroll
            for (int i = 0; i < inFlight; ++i) {
                words[i] = *reinterpret_cast<const uint4*>(samples + first + i * stride);
            }
#pragma unroll
            for (int i = 0; i < inFlight; ++i) {
                Pack<T, width> pack;
                memcpy(&pack, &words[i], sizeof pack);
                work(pack, first + i * stride, width);
            }
        }
    }
    for (; first < size; first += stride) {
        work(loadPack<width>(samples, first, size), first,
             size - first < width ? static_cast<int>(size - first) : width);
    }
}

/// The sum over the lanes up to and including this one. All 32 call it.
template <class T>
__device__ T warpPrefixSum(T value) {
    for (unsigned lanes = 1; lanes < 32; lanes *= 2) {
        const T before = __shfl_up_sync(0xFFFFFFFFU, value, lanes);
        if (threadIdx.x % 32 >= lanes) value += before;
    }
    return value;
}

/// Enough blocks for forEachPack() to fill the device, and no more than have work.
inline unsigned streamingBlocks(Planes planes, int threads) {
    const cudaDeviceProp& device = gpu::deviceProperties();
    const unsigned resident = device.multiProcessorCount * std::max(1024 / threads, 1);
    return std::min(resident, gpu::blocksFor(planes.bytes(), 16 * threads));
}

/// A patch of pixels that one thread or block works on.
struct Patch {
    int plane;
    int x;
    int y;
    bool inside;
};

/// Gives each thread a patch of Columns x Rows. A warp lies along a row of patches.
template <int Columns, int Rows>
struct Patches {
    static constexpr int threads = 128;

    MYOFIELD_HD static unsigned warpsAcross(Planes planes) {
        return piecesOf(planes.columns, 32 * Columns);
    }
    MYOFIELD_HD static unsigned down(Planes planes) { return piecesOf(planes.rows, Rows); }

    static unsigned blocks(Planes planes) {
        return gpu::blocksFor(std::size_t{warpsAcross(planes)} * down(planes) * planes.count,
                              threads / 32);
    }

    __device__ static Patch mine(Planes planes) {
        const unsigned warp = blockIdx.x * (threads / 32) + threadIdx.x / 32;
        const unsigned row = warp / warpsAcross(planes);
        const int plane = static_cast<int>(row / down(planes));
        const int x =
            static_cast<int>(warp % warpsAcross(planes) * 32 + threadIdx.x % 32) * Columns;
        return {plane, x, static_cast<int>(row % down(planes)) * Rows,
                plane < planes.count && x < planes.columns};
    }
};

/// Gives each block a tile of Columns x Rows.
template <int Columns, int Rows>
struct Tiles {
    static unsigned blocks(Planes planes) {
        return static_cast<unsigned>(piecesOf(planes.columns, Columns)) *
               piecesOf(planes.rows, Rows) * planes.count;
    }

    __device__ static Patch mine(Planes planes) {
        const unsigned across = piecesOf(planes.columns, Columns);
        const unsigned down = piecesOf(planes.rows, Rows);
        const unsigned row = blockIdx.x / across;
        return {static_cast<int>(row / down), static_cast<int>(blockIdx.x % across) * Columns,
                static_cast<int>(row % down) * Rows, true};
    }
};

using PixelPatches = Patches<1, 4>;

template <class Work>
__global__ void eachPixelKernel(Planes planes, Work work) {
    const Patch patch = PixelPatches::mine(planes);
    if (!patch.inside) return;
#pragma unroll
    for (int j = 0; j < 4; ++j) {
        if (patch.y + j < planes.rows) work(patch.plane, patch.x, patch.y + j);
    }
}

/// Calls the device function `work(plane, x, y)` for every pixel.
template <class Work>
void forEachPixel(Planes planes, const char* doing, Work work) {
    eachPixelKernel<<<PixelPatches::blocks(planes), PixelPatches::threads>>>(planes, work);
    gpu::checkLaunch(doing);
}

}  // namespace myofield::filters
