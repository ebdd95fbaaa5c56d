#pragma once

#include "gpu/motion/plane_view.cuh"

// J'f and the matrix of a spline in 2D. A thread walks down a column of pixels, with the sums for
// the four rows of nodes that reach it in registers. As each of those rows ends, the block sums it
// along x through shared memory.
namespace myofield::motion {

/// The nodes of one block.
struct SplineTile {
    static constexpr int mostThreads = 256;
    static constexpr int planes = 3;
    /// The weights, and two turns of sums: one is read while the next is written.
    static constexpr int sharedArrays = 1 + 2 * planes;

    int columns;
    int rows;
    int widestCell;

    __host__ __device__ int cells() const { return columns + splineTaps - 1; }
    /// A column of pixels lies at [cell, place in the cell], so that neighbouring nodes read
    /// neighbouring slots.
    __host__ __device__ int slots() const { return cells() * widestCell; }
};

/// For each of the four rows of nodes and each of g g's planes: the sums with the partner 0, 1 and
/// 2 rows down, and as `w` that of r g.
struct ColumnSums {
    float4 rows[splineTaps][SplineTile::planes] = {};

    __device__ void add(Mismatch pixel, float4 weights) {
        const float terms[] = {pixel.slopeX * pixel.slopeX, pixel.slopeX * pixel.slopeY,
                               pixel.slopeY * pixel.slopeY};
        const float pulls[] = {pixel.residual * pixel.slopeX, pixel.residual * pixel.slopeY};
#pragma unroll
        for (int tap = 0; tap < splineTaps; ++tap) {
            const float own = laneOf(weights, tap);
#pragma unroll
            for (int plane = 0; plane < SplineTile::planes; ++plane) {
                float4& sum = rows[tap][plane];
                sum.x += own * own * terms[plane];
                if (tap + 1 < splineTaps) sum.y += own * laneOf(weights, tap + 1) * terms[plane];
                if (tap + 2 < splineTaps) sum.z += own * laneOf(weights, tap + 2) * terms[plane];
                if (plane < 2) sum.w += own * pulls[plane];
            }
        }
    }

    __device__ void addCell(const PlaneView& view, int x, int cell) {
        constexpr int together = 4;
        const int end = view.down.startOf(cell + 1);
        for (int top = view.down.startOf(cell); top < end; top += together) {
            Mismatch pixels[together];
#pragma unroll
            for (int i = 0; i < together; ++i) pixels[i] = view.load(x, min(top + i, end - 1));
#pragma unroll
            for (int i = 0; i < together; ++i) {
                if (top + i < end) add(pixels[i], view.down.splineAt(top + i));
            }
        }
    }

    __device__ void nextCell() {
#pragma unroll
        for (int plane = 0; plane < SplineTile::planes; ++plane) {
#pragma unroll
            for (int tap = 0; tap + 1 < splineTaps; ++tap) rows[tap][plane] = rows[tap + 1][plane];
            rows[splineTaps - 1][plane] = {};
        }
    }
};

/// Sums one plane along x for a node. The pointers are at the cell of which it is the first tap.
__device__ inline void finishSplineNode(const PlaneView& view, SplineTile tile,
                                        const float4* weights, const float4* columns, int plane,
                                        int node) {
    constexpr int offsets = 3;
    float entries[offsets][offsets] = {};
    float pull = 0;
    const bool penalised = plane != pairIndex(0, 1) && view.shape.firstPenalty >= 0;
    if (penalised) {
        const float* penalty = view.at.batch.penalties + view.shape.firstPenalty + node;
        entries[0][0] = __ldg(penalty);
        entries[0][1] = __ldg(penalty + view.entries.at(1, 0) * view.shape.pitch);
        entries[1][0] = __ldg(penalty + view.entries.at(0, 1) * view.shape.pitch);
    }
    for (int slot = 0; slot < tile.slots(); slot += tile.cells()) {
#pragma unroll
        for (int tap = 0; tap < splineTaps; ++tap) {
            const float4 weight = weights[slot - tap];
            const float4 column = columns[slot - tap];
            const float own = laneOf(weight, tap);
            pull += own * column.w;
#pragma unroll
            for (int right = 0; right < offsets; ++right) {
                if (tap + right >= splineTaps) continue;
                const float both = own * laneOf(weight, tap + right);
#pragma unroll
                for (int down = 0; down < offsets; ++down)
                    entries[down][right] += both * laneOf(column, down);
            }
        }
    }
    float* matrix = view.kept() + view.at.kept.matrix + plane * view.shape.planeSize() + node;
#pragma unroll
    for (int i = 0; i < offsets * offsets; ++i)
        matrix[view.entries.at(i % offsets, i / offsets) * view.shape.pitch] =
            entries[i / offsets][i % offsets];
    if (plane < 2)
        view.scratch()[view.at.scratch.gathered + plane * view.shape.nodes + node] = pull;
}

__global__ void __launch_bounds__(SplineTile::mostThreads, 3)
    assembleSplineKernel(const __grid_constant__ PlaneView view, SplineTile tile) {
    extern __shared__ float4 slots[];
    if (!view.passes(Gate::Moved)) return;
    constexpr int behind = splineTaps - 1;
    const auto thread = static_cast<int>(threadIdx.x);
    const auto threads = static_cast<int>(blockDim.x);
    const int left = static_cast<int>(blockIdx.x) * tile.columns;
    const int top = static_cast<int>(blockIdx.y) * tile.rows;
    const int columns = min(tile.columns, view.across.nodes - left);
    const int bottom = min(top + tile.rows, view.down.nodes);

    for (int i = thread; i < SplineTile::sharedArrays * tile.slots(); i += threads) slots[i] = {};
    __syncthreads();
    const int x = view.across.startOf(left - behind) + thread;
    const bool walking = x < view.across.startOf(left + columns);
    int slot = 0;
    if (walking) {
        const int cell = view.across.cellOf(x);
        slot = (x - view.across.startOf(cell)) * tile.cells() + cell - left + behind;
        slots[slot] = view.across.splineAt(x);
    }

    ColumnSums sums;
    for (int row = top - behind; row < bottom; ++row, sums.nextCell()) {
        if (walking) sums.addCell(view, x, row);
        if (row < top) continue;
        float4* turn = slots + (1 + row % 2 * SplineTile::planes) * tile.slots();
        if (walking) {
#pragma unroll
            for (int plane = 0; plane < SplineTile::planes; ++plane)
                turn[plane * tile.slots() + slot] = sums.rows[0][plane];
        }
        __syncthreads();
        for (int i = thread; i < SplineTile::planes * columns; i += threads) {
            const int plane = (i >= columns ? 1 : 0) + (i >= 2 * columns ? 1 : 0);
            const int column = i - plane * columns;
            finishSplineNode(view, tile, slots + column + behind,
                             turn + plane * tile.slots() + column + behind, plane,
                             row * view.across.nodes + left + column);
        }
    }
}

inline void assembleSpline(const PlaneView& view, unsigned pairs) {
    constexpr int mostSlots = 48 * 1024 / sizeof(float4) / SplineTile::sharedArrays;
    constexpr int fewestRows = 4;  // each strip walks three more than its own
    const CellView& across = view.across;
    const int width = view.at.grid.columns;
    const int room = width <= SplineTile::mostThreads ? mostSlots : SplineTile::mostThreads;
    const unsigned tiles = gpu::blocksFor(across.nodes, room / across.widest - (splineTaps - 1));
    SplineTile tile{static_cast<int>(gpu::blocksFor(across.nodes, tiles)), 0, across.widest};
    const unsigned threads = 32 * gpu::blocksFor(std::min(width, tile.slots()), 32);

    const cudaDeviceProp& device = gpu::deviceProperties();
    const int wanted = device.multiProcessorCount * device.maxThreadsPerMultiProcessor;
    const unsigned strips = gpu::blocksFor(wanted, threads * tiles * pairs);
    tile.rows = std::max<int>(fewestRows, gpu::blocksFor(view.down.nodes, strips));
    const dim3 blocks(gpu::blocksFor(across.nodes, tile.columns),
                      gpu::blocksFor(view.down.nodes, tile.rows), pairs);
    assembleSplineKernel<<<blocks, threads,
                           sizeof(float4) * SplineTile::sharedArrays * tile.slots()>>>(view, tile);
    gpu::checkLaunch("preparing the motion's equations");
}

}  // namespace myofield::motion
