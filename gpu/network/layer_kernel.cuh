#pragma once

#include "gpu/network/layer.cuh"
#include "gpu/network/warpgroup.cuh"

// A convolution as a matrix product whose left matrix is never built. A block takes a tile of
// neighbouring positions and some of the outputs. At each step it copies 16 input channels of the
// tile and its surroundings into the slots of a stage in shared memory, with their weights. Each
// tap then multiplies those slots from an offset of its own.
namespace myofield::network::cuda {

inline constexpr int layerThreads = 256;
/// A block's eight warps take 16 positions each at a time.
inline constexpr int roundPositions = 128;
inline constexpr int mostTaps = 9;
inline constexpr int mostStages = 4;

struct LayerTask {
    Features in;
    Features out;
    Batch batch;
    Kind kind;
    const Octet* weights;  ///< [block's outputs, step, tap, plane, output]
    const float* biases;
    int outputTiles;
    int steps;
    int stages;
    int slots;     ///< in each of a stage's two planes
    int rowSlots;  ///< from one row of taps to the next
    int taps;
    int tapSlots[mostTaps];
};

/// A strided tile keeps the pixels at even x from here on, in other banks than those at odd x.
constexpr int evenSlot(int tile) {
    return tile + 4;
}

/// Starts the copies of one step's inputs.
template <int tile, bool portable>
__device__ void fetchInputs(const LayerTask& task, int first, int step, Octet* stage) {
    const Grid& grid = task.in.grid;
    const Octet* const planes = task.in.plane(2 * (task.kind == Kind::Strided ? step / 3 : step));
    const auto fetch = [&](int slot, int position) {
        const bool present =
            static_cast<unsigned>(position) < static_cast<unsigned>(grid.positions);
        const Octet* from = planes + (present ? position : 0);
        startCopy<portable>(stage + slot, from, present);
        startCopy<portable>(stage + task.slots + slot, from + grid.planeSize(), present);
    };
    if (task.kind == Kind::Square) {
        // The three rows of taps overlap, unless the frame is wider than the tile.
        const int skipped = grid.pitch() - task.rowSlots;
#pragma unroll 1
        for (int slot = threadIdx.x; slot < task.slots; slot += layerThreads) {
            const int row = (slot >= task.rowSlots) + (slot >= 2 * task.rowSlots);
            fetch(slot, first - grid.pitch() - 1 + slot + row * skipped);
        }
    } else if (task.kind == Kind::Strided) {
        // A step takes one row of taps. The right tap of a pixel is the left tap of the next.
#pragma unroll 1
        for (int i = threadIdx.x; i <= 2 * tile; i += layerThreads) {
            const Place at = task.out.grid.place(first + i / 2);
            fetch(i / 2 + i % 2 * evenSlot(tile),
                  grid.position(2 * at.x - 1 + i % 2, 2 * at.y - 1 + step % 3, at.frame));
        }
    } else if (task.kind == Kind::Mix) {
        const int frameSize = grid.position(0, 0, 1);
#pragma unroll 1
        for (int i = threadIdx.x; i < tile; i += layerThreads) {
            const int slice = (task.batch.first + grid.place(first + i).frame) % task.batch.slices;
            fetch(i, slice > 0 ? first + i - frameSize : -1);
            fetch(i + tile, first + i);
            fetch(i + 2 * tile, slice + 1 < task.batch.slices ? first + i + frameSize : -1);
        }
    } else {
        for (int i = threadIdx.x; i < tile; i += layerThreads) fetch(i, first + i);
    }
}

/// The sums of a block's tile, of which each thread holds a part in its registers.
template <int outputs, int rounds, bool portable>
class TileSums {
public:
    static constexpr bool byWarpgroups = warpgroup::available && !portable;

    __device__ explicit TileSums(const float* biases) {
#pragma unroll
        for (auto& sums : sums_) {
#pragma unroll
            for (int c = 0; c < outputs; c += 16) startSums(sums + c / 2, biases + c);
        }
    }

    /// Adds a stage's products, and calls `meanwhile` at the moment when that costs least.
    template <class Meanwhile>
    __device__ void add(const LayerTask& task, const Octet* stage, const Meanwhile& meanwhile) {
        if constexpr (byWarpgroups) {
            pin();
            startWarpgroups(task, stage);
            meanwhile();
            warpgroup::await();
            pin();
        } else {
            meanwhile();
            addByWarps(task, stage);
        }
    }

    __device__ void store(const LayerTask& task, int first, int firstOutput) const {
        const Grid& grid = task.out.grid;
        const float least = task.kind == Kind::Point ? -INFINITY : 0;
#pragma unroll
        for (int i = 0; i < 2 * rounds; ++i) {
            const int position =
                first + i / 2 * roundPositions + warpRow() + i % 2 * 8 + threadIdx.x % 32 / 4;
            if (position >= grid.positions) continue;
            const Place at = grid.place(position);
            const bool gap = at.x == grid.columns || at.y == grid.rows;
#pragma unroll
            for (int c = 0; c < outputs; c += 16) {
                laneChannels(task.out.plane((firstOutput + c) / 8), grid.planeSize(), position) =
                    gap ? uint2{} : channelsOf(sums_[i / 2] + c / 2, i % 2, least);
            }
        }
    }

private:
    static __device__ int warpRow() {
        return threadIdx.x / 32 * 16;
    }

    __device__ void pin() {
#pragma unroll
        for (auto& sums : sums_) {
#pragma unroll
            for (float& sum : sums) warpgroup::pin(sum);
        }
    }

    __device__ void startWarpgroups(const LayerTask& task, const Octet* stage) {
        // The shuffle tells the compiler that a warp's lanes agree.
        const int groupRow = __shfl_sync(~0U, threadIdx.x / 128 * 64, 0);
        const std::uint64_t pixels = warpgroup::matrixAt(stage + groupRow, task.slots);
        const std::uint64_t weights = warpgroup::matrixAt(stage + 2 * task.slots, outputs);
#pragma unroll 1
        for (int tap = 0; tap < task.taps; ++tap) {
            warpgroup::begin();
#pragma unroll
            for (int round = 0; round < rounds; ++round) {
                warpgroup::multiply(sums_[round],
                                    pixels + task.tapSlots[tap] + round * roundPositions,
                                    weights + tap * 2 * outputs);
            }
            warpgroup::commit();
        }
    }

    __device__ void addByWarps(const LayerTask& task, const Octet* stage) {
        const int lane = threadIdx.x % 32;
        const Octet* const pixels = stage + lane / 16 * task.slots + warpRow() + lane % 16;
        const Octet* weights =
            stage + 2 * task.slots + lane / 8 % 2 * outputs + lane / 16 * 8 + lane % 8;
#pragma unroll 1
        for (int tap = 0; tap < task.taps; ++tap, weights += 2 * outputs) {
            uint4 left[rounds];
#pragma unroll
            for (int round = 0; round < rounds; ++round) {
                left[round] = loadMatrices(pixels + task.tapSlots[tap] + round * roundPositions);
            }
#pragma unroll
            for (int c = 0; c < outputs; c += 16) {
                const uint4 right = loadMatrices(weights + c);
#pragma unroll
                for (int round = 0; round < rounds; ++round) {
                    multiply<portable>(sums_[round] + c / 2, left[round], right);
                }
            }
        }
    }

    float sums_[rounds][outputs / 2];
};

/// Two blocks share a multiprocessor, so that one multiplies while the other waits or stores.
template <int outputs, int rounds, bool portable>
__global__ void __launch_bounds__(layerThreads, 2)
    layerKernel(const __grid_constant__ LayerTask task) {
    extern __shared__ __align__(128) Octet stages[];
    constexpr int tile = rounds * roundPositions;
    using Sums = TileSums<outputs, rounds, portable>;
    const int first = blockIdx.x / task.outputTiles * tile;
    const int outputTile = blockIdx.x % task.outputTiles;
    const int stepWeights = task.taps * 2 * outputs;
    const auto stageOf = [&](int step) {
        return stages + step % task.stages * (2 * task.slots + stepWeights);
    };
    const auto fetch = [&](int step) {
        if (step < task.steps) {
            Octet* const stage = stageOf(step);
            fetchInputs<tile, portable>(task, first, step, stage);
            const Octet* weights = task.weights + (outputTile * task.steps + step) * stepWeights;
#pragma unroll 1
            for (int i = threadIdx.x; i < stepWeights; i += layerThreads) {
                startCopy<portable>(stage + 2 * task.slots + i, weights + i);
            }
        }
        groupCopies();
    };

    const int ahead = task.stages - 1;
#pragma unroll 1
    for (int step = 0; step < ahead; ++step) fetch(step);
    Sums sums(task.biases + outputTile * outputs);
#pragma unroll 1
    for (int step = 0; step < task.steps; ++step) {
        if (ahead == 0) {
            __syncthreads();
            fetch(step);
        }
        awaitCopies(max(ahead - 1, 0));
        if constexpr (Sums::byWarpgroups) warpgroup::publishShared();
        // Past this barrier the step's stage is full, and the last step's stage is free.
        __syncthreads();
        sums.add(task, stageOf(step), [&] {
            if (ahead > 0) fetch(step + ahead);
        });
    }
    sums.store(task, first, outputTile * outputs);
}

}  // namespace myofield::network::cuda
