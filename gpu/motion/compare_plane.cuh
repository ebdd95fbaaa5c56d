#pragma once

#include "gpu/motion/plane_view.cuh"
#include "gpu/runtime/reduce.cuh"

namespace myofield::motion {

/// A block takes whole rows, `width` columns at a time. Each thread has a few rows of one column.
struct CompareTile {
    static constexpr int rowsPerThread = 4;

    int width;
    int height;  ///< in threads

    __host__ __device__ int rows() const { return rowsPerThread * height; }
    /// No cell is narrower than a sample.
    __host__ __device__ int pitch() const { return width + potentialTaps; }
};

/// The trial's two components along row y, at one column of nodes: the sum down the lattice.
template <bool Potential>
__device__ float2 trialAlongRow(const PlaneView& view, int node, int y) {
    float2 sum{};
    if (node < 0 || node >= view.across.nodes) return sum;
    const float* trial = view.kept() + view.at.kept.trial + node;
    const int cell = view.down.cellOf(y);
#pragma unroll
    for (int tap = 0; tap < (Potential ? potentialTaps : splineTaps); ++tap) {
        const float* own = trial + min(max(cell + tap, 0), view.down.nodes - 1) * view.across.nodes;
        if constexpr (Potential) {
            const float2 weight = view.down.potentialAt(y, tap);
            sum = {sum.x + weight.x * __ldg(own), sum.y + weight.y * __ldg(own)};
        } else {
            const float weight = laneOf(view.down.splineAt(y), tap);
            sum = {sum.x + weight * __ldg(own), sum.y + weight * __ldg(own + view.shape.pitch)};
        }
    }
    return sum;
}

__device__ inline Mismatch mismatchAt(const PlaneView& view, int x, int y, float2 shiftMm) {
    const Linearisation& at = view.at;
    const AxisPlace column = at.placeOf(0, x, shiftMm.x);
    const AxisPlace row = at.placeOf(1, y, shiftMm.y);
    const float shares[2] = {column.share, row.share};
    const Texel texel =
        sampleTexel<2>(reinterpret_cast<const Texel*>(view.kept() + at.kept.moving) +
                           (row.index * at.grid.columns + column.index),
                       at.grid, shares);
    return {texel.lanes[0] - __ldg(view.kept() + at.kept.fixed + (y * at.grid.columns + x)),
            texel.lanes[1] * column.inside, texel.lanes[2] * row.inside};
}

/// Evaluates the trial's field, and with it each pixel's Mismatch and cost.
template <bool Potential>
__global__ void __launch_bounds__(512)
    comparePlaneKernel(const __grid_constant__ PlaneView view, CompareTile tile, bool storing) {
    extern __shared__ float2 alongRows[];
    if (!view.passes(Gate::Active)) return;
    constexpr int taps = Potential ? potentialTaps : splineTaps;
    const Extent& grid = view.at.grid;
    const auto thread = static_cast<int>(threadIdx.x);
    const int top = static_cast<int>(blockIdx.x) * tile.rows();
    const int rows = min(tile.rows(), grid.rows - top);
    const int firstRow = thread / tile.width * CompareTile::rowsPerThread;

    float cost = 0;
    for (int left = 0; left < grid.columns; left += tile.width) {
        const int right = min(left + tile.width, grid.columns);
        const int firstNode = view.across.cellOf(left);
        const int nodes = view.across.cellOf(right - 1) + taps - firstNode;
        if (left > 0) __syncthreads();
        for (int i = thread; i < rows * nodes; i += static_cast<int>(blockDim.x)) {
            alongRows[i / nodes * tile.pitch() + i % nodes] =
                trialAlongRow<Potential>(view, firstNode + i % nodes, top + i / nodes);
        }
        __syncthreads();
        const int x = left + thread % tile.width;
        if (x >= right || firstRow >= rows) continue;

        float2 weights[taps];
#pragma unroll
        for (int tap = 0; tap < taps; ++tap) {
            if constexpr (Potential) {
                const float2 weight = view.across.potentialAt(x, tap);
                weights[tap] = {weight.y, weight.x};
            } else {
                weights[tap].x = weights[tap].y = laneOf(view.across.splineAt(x), tap);
            }
        }
        // Every load comes before the first store, so that they are all under way together.
        Mismatch found[CompareTile::rowsPerThread];
        const float2* ownNodes = alongRows + view.across.cellOf(x) - firstNode;
#pragma unroll
        for (int i = 0; i < CompareTile::rowsPerThread; ++i) {
            const int row = min(firstRow + i, rows - 1);
            float2 shift{};
#pragma unroll
            for (int tap = 0; tap < taps; ++tap) {
                const float2 value = ownNodes[row * tile.pitch() + tap];
                shift = {shift.x + weights[tap].x * value.x, shift.y + weights[tap].y * value.y};
            }
            found[i] = mismatchAt(view, x, top + row, shift);
        }
#pragma unroll
        for (int i = 0; i < CompareTile::rowsPerThread; ++i) {
            const bool inside = firstRow + i < rows;
            const float residual = inside ? found[i].residual : 0;
            cost += residual * residual;
            if (storing && inside) view.store(x, top + firstRow + i, found[i]);
        }
    }
    cost = gpu::blockReduce(cost);
    if (thread < rows)
        view.scratch()[view.at.scratch.costs + top + thread] = thread == 0 ? cost : 0;
}

inline void comparePlane(const PlaneView& view, unsigned pairs, bool storing) {
    const Extent& grid = view.at.grid;
    CompareTile tile{std::min(grid.columns, 512)};
    tile.height = std::clamp(256 / tile.width, 1, 8);
    const dim3 blocks(gpu::blocksFor(grid.rows, tile.rows()), 1, pairs);
    const unsigned threads = 32 * gpu::blocksFor(tile.width * tile.height, 32);
    const std::size_t bytes = sizeof(float2) * tile.rows() * tile.pitch();
    const auto kernel =
        view.shape.components == 1 ? comparePlaneKernel<true> : comparePlaneKernel<false>;
    kernel<<<blocks, threads, bytes>>>(view, tile, storing);
    gpu::checkLaunch("comparing the images");
}

}  // namespace myofield::motion
