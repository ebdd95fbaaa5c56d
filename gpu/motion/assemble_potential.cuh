#pragma once

#include "gpu/motion/plane_view.cuh"
#include "gpu/motion/register_team.cuh"
#include "gpu/runtime/reduce.cuh"

// J'f and the matrix of a potential in 2D: sums down the columns, then along the rows. With v the
// kernel and s its slope, a node moves a pixel by (s(x) v(y), v(x) s(y)).
namespace myofield::motion {

/// Where the sums down the columns lie.
struct PotentialColumns {
    const PlaneView& view;
    int row;  ///< of nodes

    __host__ __device__ static int offsets(const PlaneView& view) {
        return view.down.nodes < potentialTaps ? view.down.nodes : potentialTaps;
    }
    /// g g's xx, xy, yx and yy, with the partner that many rows down.
    __device__ float4* products(int down) const {
        return reinterpret_cast<float4*>(view.scratch() + view.at.scratch.products) +
               static_cast<std::size_t>(row * (potentialTaps + 1) + down) * view.at.grid.columns;
    }
    /// r g.
    __device__ float2* pulls() const { return reinterpret_cast<float2*>(products(potentialTaps)); }
};

/// A block takes 32 columns for one row of nodes, and each of its warps one of the cells that the
/// row reaches.
__global__ void __launch_bounds__(32 * potentialTaps)
    potentialDownKernel(const __grid_constant__ PlaneView view) {
    constexpr int together = 12;
    // For each warp and row of pixels: the kernel and its slope, for the node and its partners.
    __shared__ float2 staged[potentialTaps][together * potentialTaps];
    __shared__ float4 ofCells[potentialTaps][potentialTaps + 1][32];
    if (!view.passes(Gate::Moved)) return;
    const PotentialColumns columns{view, static_cast<int>(blockIdx.y)};
    const auto tap = static_cast<int>(threadIdx.y);
    const auto x = static_cast<int>(blockIdx.x * 32 + threadIdx.x);
    const bool inside = x < view.at.grid.columns;

    float4 products[potentialTaps] = {};
    float4 pull{};
    const int end = view.down.startOf(columns.row - tap + 1);
    for (int top = view.down.startOf(columns.row - tap); top < end; top += together) {
        Mismatch pixels[together];
#pragma unroll
        for (int i = 0; i < together; ++i)
            pixels[i] = view.load(inside ? x : 0, min(top + i, end - 1));
        __syncwarp();
#pragma unroll
        for (int first = 0; first < together * potentialTaps; first += 32) {
            const int i = first + static_cast<int>(threadIdx.x);
            const int y = top + i / potentialTaps;
            const int partner = tap + i % potentialTaps;
            const float2 weight =
                view.down.potentialAt(min(y, end - 1), min(partner, potentialTaps - 1));
            if (i < together * potentialTaps)
                staged[tap][i] = y < end && partner < potentialTaps ? weight : float2{};
        }
        __syncwarp();
#pragma unroll
        for (int i = 0; i < together; ++i) {
            const Mismatch pixel = pixels[i];
            const float2* weights = staged[tap] + i * potentialTaps;
            const float alongX = weights[0].x * pixel.slopeX;
            const float alongY = weights[0].y * pixel.slopeY;
            pull.x += alongX * pixel.residual;
            pull.y += alongY * pixel.residual;
#pragma unroll
            for (int down = 0; down < potentialTaps; ++down) {
                float4& sum = products[down];
                sum.x += alongX * pixel.slopeX * weights[down].x;
                sum.y += alongX * pixel.slopeY * weights[down].y;
                sum.z += alongY * pixel.slopeX * weights[down].x;
                sum.w += alongY * pixel.slopeY * weights[down].y;
            }
        }
    }
#pragma unroll
    for (int down = 0; down < potentialTaps; ++down)
        ofCells[tap][down][threadIdx.x] = products[down];
    ofCells[tap][potentialTaps][threadIdx.x] = pull;
    __syncthreads();

    const auto total = [&](int which) {
        float4 sum{};
        for (const auto& cell : ofCells) addWeighted(sum, cell[which][threadIdx.x], 1);
        return sum;
    };
    if (inside && tap < PotentialColumns::offsets(view)) columns.products(tap)[x] = total(tap);
    if (inside && tap == potentialTaps - 1) {
        pull = total(potentialTaps);
        columns.pulls()[x] = {pull.x, pull.y};
    }
}

inline constexpr int potentialNodesPerBlock = 4;

/// A warp takes one node and its partners in one row, the grid's y being [rows down, row of nodes].
/// `held` may be null.
__global__ void __launch_bounds__(32 * potentialNodesPerBlock)
    potentialAcrossKernel(const __grid_constant__ PlaneView view, RowBands* held) {
    constexpr int reach = potentialTaps - 1;
    const auto column = static_cast<int>(blockIdx.x * potentialNodesPerBlock + threadIdx.y);
    if (!view.passes(Gate::Moved) || column >= view.across.nodes) return;
    const int offsets = PotentialColumns::offsets(view);
    const int down = static_cast<int>(blockIdx.y) % offsets;
    const PotentialColumns columns{view, static_cast<int>(blockIdx.y) / offsets};
    const auto lane = static_cast<int>(threadIdx.x);

    float entries[2 * reach + 1] = {};
    float2 pull{};
    for (int place = lane; place < view.across.widest; place += 32) {
#pragma unroll
        for (int tap = 0; tap < potentialTaps; ++tap) {
            const int wanted = view.across.startOf(column - tap) + place;
            const int x = min(wanted, view.at.grid.columns - 1);
            float2 own = view.across.potentialAt(x, tap);
            if (wanted >= view.across.startOf(column - tap + 1)) own = {};
            const float4 sum = __ldg(columns.products(down) + x);
            const float2 pulled = __ldg(columns.pulls() + x);
            pull = {pull.x + own.y * pulled.x, pull.y + own.x * pulled.y};
            const float bySlope = own.y * sum.x + own.x * sum.z;
            const float byValue = own.y * sum.y + own.x * sum.w;
#pragma unroll
            for (int other = 0; other < potentialTaps; ++other) {
                const float2 partner = view.across.potentialAt(x, other);
                entries[other - tap + reach] += bySlope * partner.y + byValue * partner.x;
            }
        }
    }

    const int node = columns.row * view.across.nodes + column;
    if (down == 0) {
        pull = {gpu::warpReduce(pull.x), gpu::warpReduce(pull.y)};
        if (lane < 2)
            view.scratch()[view.at.scratch.gathered + lane * view.shape.nodes + node] =
                lane == 0 ? pull.x : pull.y;
    }
    float value = 0;
#pragma unroll
    for (int i = 0; i <= 2 * reach; ++i) {
        const float total = gpu::warpReduce(entries[i]);
        if (i == lane) value = total;
    }
    const int right = lane - reach;
    const int entry = right <= reach ? view.entries.at(right, down) : -1;
    if (entry < 0) return;
    view.kept()[view.at.kept.matrix + static_cast<std::size_t>(entry) * view.shape.pitch + node] =
        value;
    if (held != nullptr) held[view.pair()].set(column, columns.row, right, down, value);
}

inline void assemblePotential(const PlaneView& view, unsigned pairs, RowBands* held) {
    const dim3 strips(gpu::blocksFor(view.at.grid.columns, 32), view.down.nodes, pairs);
    potentialDownKernel<<<strips, dim3(32, potentialTaps)>>>(view);
    const dim3 nodes(gpu::blocksFor(view.across.nodes, potentialNodesPerBlock),
                     view.down.nodes * PotentialColumns::offsets(view), pairs);
    potentialAcrossKernel<<<nodes, dim3(32, potentialNodesPerBlock)>>>(view, held);
    gpu::checkLaunch("preparing the motion's equations");
}

}  // namespace myofield::motion
