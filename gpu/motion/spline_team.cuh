#pragma once

#include "core/methods/motion/solver/plan.hpp"
#include "gpu/motion/teams.cuh"

// Products with the matrix of a spline in 2D. Its stencil is known when compiling, so a thread has
// all its loads under way together.
namespace myofield::motion {

/// Where the 27 values of a node lie in the kept matrix, as [right, down, plane].
struct SplineLayout {
    static constexpr int values = 27;
    static constexpr int reach = 2;

    int offsets[values];
    int columns;
    int nodes;
    int pitch;

    explicit SplineLayout(const Level& level)
        : columns(level.lattice.axes[0].nodes), nodes(level.shape.nodes), pitch(level.shape.pitch) {
        for (int i = 0; i < values; ++i)
            offsets[i] =
                (i / 9 * level.shape.entries + level.planeEntries.at(i % 3, i / 3 % 3)) * pitch;
    }

    /// The nodes before the first that a row's mirror images reach. They hold zeros.
    __host__ __device__ int margin() const { return reach * columns + reach; }
    /// The floats in a copy that keeps each node's values together.
    int copySize() const { return (margin() + nodes) * values; }
};

/// A block. If `Copied`, it reads the matrix once, into shared memory.
template <bool Copied>
struct SplineTeam : GpuTeam<BlockScope> {
    const SplineLayout& layout;
    const float* matrix;

    __device__ void hold(float* copy) {
        constexpr int values = SplineLayout::values;
        forEach(layout.margin() + layout.nodes, [&](int i) {
            float own[values];
#pragma unroll
            for (int value = 0; value < values; ++value)
                own[value] = matrix[layout.offsets[value] + i - layout.margin()];
#pragma unroll
            for (int value = 0; value < values; ++value) copy[i * values + value] = own[value];
        });
        matrix = copy + layout.margin() * values;
    }

    /// Has the cache fetch the warp's next round of the matrix, which may be the next product's
    /// first.
    __device__ void prefetchAfter(int node) const {
        const int value = scope.rank() % 32;
        const int next = node + scope.size() < layout.nodes ? node + scope.size() : scope.rank();
        if (value < SplineLayout::values)
            asm volatile("prefetch.global.L2 [%0];" ::"l"(matrix + layout.offsets[value] + next));
    }

    /// y = (A + shift I) x; returns x'y.
    __device__ __forceinline__ float multiply(float shift, const float* x, float* y) {
        return sum(layout.nodes, [&](int node) {
            if constexpr (!Copied) prefetchAfter(node);
            const float2 own{x[node], x[node + layout.pitch]};
            float2 total{shift * own.x, shift * own.y};
#pragma unroll
            for (int i = 0; i < 25; ++i) {
                const int right = i % 5 - SplineLayout::reach;
                const int down = i / 5 - SplineLayout::reach;
                // Along an axis where the partner comes first, the entry is the partner's.
                const int owner = node + min(down, 0) * layout.columns + min(right, 0);
                const auto entry = [&](int plane) {
                    const int value = 9 * plane + 3 * abs(down) + abs(right);
                    return Copied ? matrix[owner * SplineLayout::values + value]
                                  : (matrix + layout.offsets[value])[owner];
                };
                const float* partner = x + node + down * layout.columns + right;
                total.x += entry(0) * partner[0] + entry(1) * partner[layout.pitch];
                total.y += entry(1) * partner[0] + entry(2) * partner[layout.pitch];
            }
            y[node] = total.x;
            y[node + layout.pitch] = total.y;
            return own.x * total.x + own.y * total.y;
        });
    }
};

}  // namespace myofield::motion
