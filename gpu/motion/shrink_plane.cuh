#pragma once

#include "core/methods/motion/solver/batch.hpp"
#include "gpu/motion/quads.cuh"
#include "gpu/runtime/launch.cuh"

namespace myofield::motion {

/// Blurs and thins both frames of every pair in one kernel: down the columns into shared memory,
/// then along its rows. A block makes 32 rows of `tileGroups` x 4 pixels.
struct ShrinkPlane {
    static constexpr int rows = 32;
    static constexpr int warps = rows / 4;
    static constexpr int mostGroups = 16;
    static constexpr int mostColumns = 300;

    BatchView batch;
    const BandGroup* groups;
    const float* weights;
    Band across;
    Band down;
    std::size_t images;

    template <class Value>
    __device__ float4 weigh(BandGroup group, const Value* in, int stride) const {
        const auto* weight = reinterpret_cast<const float4*>(weights + group.weights);
        float4 sums{};
#pragma unroll 4
        for (int i = 0; i < group.count; ++i) addWeighted(sums, __ldg(weight + i), in[i * stride]);
        return sums;
    }

    /// Returns false, having done nothing, if the blur is too wide for shared memory.
    bool launch(const BandPool& bands, unsigned pairs) const;
};

/// The grid's y is [fixed or moving, strip of rows] and its z the pair. `pitch` is odd.
__global__ void __launch_bounds__(32 * ShrinkPlane::warps)
    shrinkPlaneKernel(const __grid_constant__ ShrinkPlane pass, int tileGroups, int pitch) {
    extern __shared__ float blurred[];
    __shared__ float shrunk[ShrinkPlane::rows][4 * ShrinkPlane::mostGroups + 1];
    const auto pair = static_cast<int>(blockIdx.z);
    const auto lane = static_cast<int>(threadIdx.x);
    const auto warp = static_cast<int>(threadIdx.y);
    const unsigned which = blockIdx.y % 2;
    const int top = static_cast<int>(blockIdx.y / 2) * ShrinkPlane::rows;
    const int rows = min(ShrinkPlane::rows, pass.down.outputs - top);
    const int firstGroup = static_cast<int>(blockIdx.x) * tileGroups;
    const int count = min(tileGroups, pass.across.groups() - firstGroup);
    const BandGroup* across = pass.groups + pass.across.firstGroup + firstGroup;
    const int left = across[0].first;

    if (4 * warp < rows) {
        const BandGroup group = pass.groups[pass.down.firstGroup + top / 4 + warp];
        const int width = pass.across.inputs;
        const std::size_t frame =
            which == 0 ? pass.batch.pairs[pair].fixed : pass.batch.pairs[pair].moving;
        const std::uint16_t* in =
            pass.batch.frames + (frame * pass.down.inputs + group.first) * width + left;
        const int columns = across[count - 1].first + across[count - 1].count - left;
        for (int x = lane; x < columns; x += 32) {
            const float4 sums = pass.weigh(group, in + x, width);
#pragma unroll
            for (int i = 0; i < 4; ++i) blurred[(4 * warp + i) * pitch + x] = laneOf(sums, i);
        }
    }
    __syncthreads();
    for (int index = warp; index < count && lane < rows; index += ShrinkPlane::warps) {
        const BandGroup group = across[index];
        const float4 sums = pass.weigh(group, blurred + lane * pitch + group.first - left, 1);
#pragma unroll
        for (int i = 0; i < 4; ++i)
            shrunk[lane][4 * index + i] = laneOf(sums, i) * (1 / fullIntensity);
    }
    __syncthreads();
    const int width = pass.across.outputs;
    float* out = pass.batch.scratch(pair) + pass.images +
                 (static_cast<std::size_t>(which) * pass.down.outputs + top) * width +
                 4 * firstGroup;
    for (int y = warp; y < rows; y += ShrinkPlane::warps) {
        for (int x = lane; x < min(4 * count, width - 4 * firstGroup); x += 32)
            out[y * width + x] = shrunk[y][x];
    }
}

inline bool ShrinkPlane::launch(const BandPool& bands, unsigned pairs) const {
    const BandGroup* own = bands.groups.data() + across.firstGroup;
    for (int most = mostGroups; most > 0; most /= 2) {
        const unsigned tiles = gpu::blocksFor(across.groups(), most);
        const auto tileGroups = static_cast<int>(gpu::blocksFor(across.groups(), tiles));
        int columns = 0;
        for (int first = 0; first < across.groups(); first += tileGroups) {
            const BandGroup& last = own[std::min(first + tileGroups, across.groups()) - 1];
            columns = std::max(columns, last.first + last.count - own[first].first);
        }
        if (columns > mostColumns) continue;
        const dim3 blocks(gpu::blocksFor(across.groups(), tileGroups),
                          2 * gpu::blocksFor(down.outputs, rows), pairs);
        const int pitch = columns | 1;
        shrinkPlaneKernel<<<blocks, dim3(32, warps), sizeof(float) * rows * pitch>>>(
            *this, tileGroups, pitch);
        gpu::checkLaunch("blurring the images");
        return true;
    }
    return false;
}

}  // namespace myofield::motion
