#pragma once

#include "core/methods/phasefield/legendre.hpp"

// A thread keeps a cell of 4 x 4 pixels in its registers. It needs only the rims of the four cells
// beside it, which pass through shared memory.
namespace myofield::gpu {

inline constexpr int cellSide = 4;

template <class T>
using CellOf = T[cellSide][cellSide];

template <class Work>
__device__ __forceinline__ void forEachInCell(Work work) {
#pragma unroll
    for (int r = 0; r < cellSide; ++r) {
#pragma unroll
        for (int c = 0; c < cellSide; ++c) work(r, c);
    }
}

/// What lies along one side of a cell.
template <class T>
struct alignas(16) Rim {
    T of[cellSide];
};

template <class T>
struct Rims {
    Rim<T> west, east, north, south;
};

/// Where a block's cells leave their rims. Cells that are neighbours across have consecutive slots.
template <class T, int Slots>
struct Seams {
    Rim<T> west[Slots], east[Slots], north[Slots], south[Slots];

    /// The whole block calls it. Slots without a cell then read as zero.
    __device__ void clear() {
        for (unsigned slot = threadIdx.x; slot < Slots; slot += blockDim.x) {
            west[slot] = east[slot] = north[slot] = south[slot] = {};
        }
        __syncthreads();
    }

    __device__ void give(int slot, const CellOf<T>& u) {
        constexpr int last = cellSide - 1;
        west[slot] = {u[0][0], u[1][0], u[2][0], u[3][0]};
        east[slot] = {u[0][last], u[1][last], u[2][last], u[3][last]};
        north[slot] = {u[0][0], u[0][1], u[0][2], u[0][3]};
        south[slot] = {u[last][0], u[last][1], u[last][2], u[last][3]};
    }

    /// The pixels just outside a cell.
    __device__ Rims<T> around(int slot, int stride) const {
        return {east[slot - 1], west[slot + 1], south[slot - stride], north[slot + stride]};
    }
};

template <class T>
__device__ __forceinline__ phasefield::Neighbourhood<T> neighbourhood(const CellOf<T>& u,
                                                                      const Rims<T>& rims, int r,
                                                                      int c) {
    constexpr int last = cellSide - 1;
    return {u[r][c], c > 0 ? u[r][max(c - 1, 0)] : rims.west.of[r],
            c < last ? u[r][min(c + 1, last)] : rims.east.of[r],
            r > 0 ? u[max(r - 1, 0)][c] : rims.north.of[c],
            r < last ? u[min(r + 1, last)][c] : rims.south.of[c]};
}

/// Which pixels of a cell lie within the border of their image.
class InnerPixels {
public:
    /// The cell's first pixel is at (x, y).
    __device__ InnerPixels(int x, int y, int columns, int rows) {
        forEachInCell([&](int r, int c) {
            const bool inner = x + c > 0 && y + r > 0 && x + c < columns - 1 && y + r < rows - 1;
            bits_ |= static_cast<unsigned>(inner) << (r * cellSide + c);
        });
    }
    __device__ bool operator()(int r, int c) const { return (bits_ >> (r * cellSide + c)) & 1U; }
    __device__ bool any() const { return bits_ != 0; }

private:
    unsigned bits_ = 0;
};

/// How the inner pixels of an image that fits one block are shared out among its threads.
struct CropLayout {
    static constexpr int mostThreads = 512;
    static constexpr int slots = 640;

    int across, down;

    MYOFIELD_HD CropLayout(int columns, int rows)
        : across((columns + 1) / cellSide), down((rows + 1) / cellSide) {}

    /// A margin of empty slots stands for the image's border.
    MYOFIELD_HD int stride() const { return across + 1; }
    bool fits() const { return across * down <= mostThreads && stride() * (down + 2) <= slots; }
    int threads() const { return std::max(1, (across * down + 31) / 32) * 32; }

    /// Of this thread's cell. A thread that is left over gets one below the image.
    __device__ int2 place() const {
        const int thread = static_cast<int>(threadIdx.x);
        return thread < across * down ? int2{thread % across, thread / across} : int2{0, down + 1};
    }
    __device__ int2 firstPixel() const {
        return {1 + cellSide * place().x, 1 + cellSide * place().y};
    }
    __device__ int slot() const { return (place().y + 1) * stride() + place().x; }
};

}  // namespace myofield::gpu
