#pragma once

#include "core/methods/motion/solver/plan.hpp"
#include "gpu/motion/quads.cuh"
#include "gpu/motion/teams.cuh"

// Conjugate gradients read a potential's 121 entries a node at every step. Up to the paper's 24 x
// 24 nodes, most of them fit in one multiprocessor's registers: each thread holds the band
// that ties one row of nodes to another.
namespace myofield::motion {

/// The whole matrix, in the order that a RegisterTeam loads it. It starts as zeros.
struct RowBands {
    static constexpr int side = 24;
    static constexpr int reach = PlaneEntries::reach;
    static constexpr int width = 2 * reach + 1;
    static constexpr int threads = 256;

    float4 quads[side * width / 4][threads];

    static bool suit(const Lattice& lattice) {
        return lattice.basis == Basis::LanczosPotential && lattice.dimensions == 2 &&
               lattice.axes[0].nodes <= side && lattice.axes[1].nodes <= side;
    }
    __device__ static int threadOf(int row, int partnerRow) {
        return (width - 1) * partnerRow + row;
    }
    __device__ static int partnerRowOf(int thread) { return (thread + reach) / width; }
    __device__ static constexpr int placeOf(int column, int right) {
        return column * width + right + reach;
    }
    __device__ static constexpr bool within(int index) { return index >= 0 && index < side; }

    /// Sets an entry and its mirror image.
    __device__ void set(int column, int row, int right, int down, float value) {
        if (!within(column + right) || !within(row + down)) return;
        const auto put = [&](int thread, int place) {
            reinterpret_cast<float*>(&quads[place / 4][thread])[place % 4] = value;
        };
        put(threadOf(row, row + down), placeOf(column, right));
        put(threadOf(row + down, row), placeOf(column + right, -right));
    }
};

/// A block of RowBands::threads: so few warps that each thread adds their sums faster than
/// shuffles.
struct EightWarps {
    static constexpr int rounds = 3;
    /// Holds a vector of the largest lattice, with its padding.
    static constexpr int capacity = rounds * RowBands::threads;

    unsigned turn = 0;

    __device__ static int rank() { return static_cast<int>(threadIdx.x); }
    __device__ static int size() { return RowBands::threads; }
    __device__ static void wait() { __syncthreads(); }

    template <class Combine>
    __device__ float reduce(float value, Combine combine) {
        __shared__ float4 ofWarps[2][2];
        float4* sums = ofWarps[turn++ % 2];
        value = gpu::warpReduce(value, combine);
        if (rank() % 32 == 0) reinterpret_cast<float*>(sums)[rank() / 32] = value;
        wait();
        const auto half = [&](float4 four) {
            return combine(combine(four.x, four.y), combine(four.z, four.w));
        };
        return combine(half(sums[0]), half(sums[1]));
    }
};

struct RegisterTeam : GpuTeam<EightWarps> {
    static constexpr int quadsInRow = RowBands::side / 4;
    /// These four columns come from the cache at every step, which leaves registers to work in.
    static constexpr int streamedQuad = 2;
    /// Each thread's part of a row of the product. The padding keeps them in different banks.
    using Partials = float4[RowBands::threads][quadsInRow + 1];

    const RowBands& bands;
    Partials& partials;
    int columns;
    int rows;
    float band[RowBands::side * RowBands::width];

    __device__ RegisterTeam(const RowBands& matrix, Partials& shared, int nodesAcross,
                            int nodesDown)
        : bands(matrix), partials(shared), columns(nodesAcross), rows(nodesDown) {
#pragma unroll
        for (int quad = 0; quad < quadsInRow; ++quad) {
            if (quad != streamedQuad) load(quad);
        }
    }

    /// y = (A + shift I) x; returns x'y.
    __device__ __forceinline__ float multiply(float shift, const float* x, float* y) {
        const int thread = scope.rank();
        const float* partners = x + min(RowBands::partnerRowOf(thread), rows - 1) * columns;
        float values[RowBands::side];
#pragma unroll
        for (int column = 0; column < RowBands::side; ++column) values[column] = partners[column];
#pragma unroll
        for (int quad = 0; quad < quadsInRow; ++quad) {
            if (quad == streamedQuad) load(quad);
            float sums[4] = {};
#pragma unroll
            for (int i = 0; i < 4 * RowBands::width; ++i) {
                const int column = 4 * quad + i % 4;
                const int right = i / 4 - RowBands::reach;
                if (RowBands::within(column + right))
                    sums[i % 4] += band[RowBands::placeOf(column, right)] * values[column + right];
            }
            partials[thread][quad] = {sums[0], sums[1], sums[2], sums[3]};
        }
        scope.wait();
        // Eight threads a row, of which two rest, read without bank conflicts.
        const bool working = thread / 8 < rows && thread % 8 < quadsInRow;
        return scope.reduce(working ? finishQuad(thread / 8, thread % 8, shift, x, y) : 0,
                            gpu::Sum());
    }

private:
    __device__ __forceinline__ void load(int quad) {
#pragma unroll
        for (int i = quad * RowBands::width; i < (quad + 1) * RowBands::width; ++i) {
            const float4 four = __ldca(&bands.quads[i][threadIdx.x]);
#pragma unroll
            for (int lane = 0; lane < 4; ++lane) band[4 * i + lane] = laneOf(four, lane);
        }
    }

    __device__ __forceinline__ float finishQuad(int row, int quad, float shift, const float* x,
                                                float* y) const {
        float sums[4] = {};
#pragma unroll
        for (int down = -RowBands::reach; down <= RowBands::reach; ++down) {
            // A row outside the lattice gives no thread, and the last has only zeros.
            const unsigned source = RowBands::threadOf(row, row + down);
            const float4 part = partials[min(source, RowBands::threads - 1U)][quad];
            sums[0] += part.x;
            sums[1] += part.y;
            sums[2] += part.z;
            sums[3] += part.w;
        }
        const int first = row * columns + 4 * quad;
        float own[4];
#pragma unroll
        for (int i = 0; i < 4; ++i) own[i] = x[first + i];
        float dot = 0;
#pragma unroll
        for (int i = 0; i < 4; ++i) {
            if (4 * quad + i >= columns) continue;
            const float value = sums[i] + shift * own[i];
            y[first + i] = value;
            dot += own[i] * value;
        }
        return dot;
    }
};

}  // namespace myofield::motion
