#pragma once

#include "core/phasefield/legendre.hpp"

// A block takes one tile through a whole round in registers. It loads the tile with a halo as wide
// as the round has stages, so it needs nothing from other blocks until the round is over.
namespace myofield::gpu {

inline constexpr int patchSide = 64;
inline constexpr int patchHalo = phasefield::maxStages;
inline constexpr int tileSide = patchSide - 2 * patchHalo;
/// A warp spans the patch: each lane has two columns of this many rows.
inline constexpr int laneRows = 4;
inline constexpr int patchWarps = patchSide / laneRows;
inline constexpr int patchThreads = 32 * patchWarps;

/// Each warp's first and last row, twice over so that a stage needs a single barrier.
struct PatchSeams {
    float2 top[2][patchWarps][32];
    float2 bottom[2][patchWarps][32];
};

/// One thread's pixels of the patch.
class PatchLane {
public:
    /// The tile's first pixel is at (tileX, tileY) of the three images.
    __device__ PatchLane(ImageView<const float> field, const float* edges, const float* forcing,
                         int tileX, int tileY)
        : x_(tileX - patchHalo + 2 * lane()), y_(tileY - patchHalo + laneRows * warp()) {
#pragma unroll
        for (int r = 0; r <= laneRows; ++r) {
#pragma unroll
            for (int c = 0; c <= 2; ++c) {
                const int x = x_ + c;
                const int y = y_ + r;
                const int i = y * field.columns + x;
                edge_[r][c] = field.contains(x, y) ? __ldg(edges + i) : 0;
                if (r == laneRows || c == 2) continue;
                inner_[r][c] = x > 0 && y > 0 && x < field.columns - 1 && y < field.rows - 1;
                forcing_[r][c] = inner_[r][c] ? __ldg(forcing + i) : 0;
                u_[r][c] = inner_[r][c] ? field.data[i] : 0;
            }
        }
    }

    /// All threads of the block call it.
    __device__ void runRound(const phasefield::AllenCahn<float>& equation,
                             const phasefield::LegendreStage* weights,
                             const phasefield::Round& round, PatchSeams& seams) {
        const float kappa = round.kappa();
        // The stale ring at the patch's rim widens by a pixel a stage; rows in it are left alone.
        const int fromTile = max(patchHalo - laneRows * warp() - (laneRows - 1),
                                 laneRows * warp() - (patchHalo + tileSide - 1));
        int stagesLeft = round.steps * round.stages;
        for (int step = 0; step < round.steps; ++step) {
            shareSeams(seams, --stagesLeft % 2);
            if (fromTile <= stagesLeft)
                runStage<true>(equation, weights[0], kappa, seams, stagesLeft % 2);
            for (int stage = 1; stage < round.stages; ++stage) {
                shareSeams(seams, --stagesLeft % 2);
                if (fromTile > stagesLeft) continue;
                runStage<false>(equation, weights[stage], kappa, seams, stagesLeft % 2);
            }
        }
    }

    /// Writes this thread's part of the tile, and returns its largest change in the last step.
    __device__ float store(ImageView<float> field) const {
        const auto inTile = [](int offset) {
            return offset >= patchHalo && offset < patchHalo + tileSide;
        };
        if (!inTile(2 * lane()) || !inTile(laneRows * warp())) return 0;
        float largest = 0;
#pragma unroll
        for (int r = 0; r < laneRows; ++r) {
#pragma unroll
            for (int c = 0; c < 2; ++c) {
                if (field.contains(x_ + c, y_ + r)) field(x_ + c, y_ + r) = u_[r][c];
                // fminf turns a NaN into the cap.
                largest = fmaxf(largest,
                                fminf(fabsf(u_[r][c] - first_[r][c]), phasefield::divergentChange));
            }
        }
        return largest;
    }

private:
    static __device__ int lane() {
        return static_cast<int>(threadIdx.x % 32);
    }
    static __device__ int warp() {
        return static_cast<int>(threadIdx.x / 32);
    }

    __device__ void shareSeams(PatchSeams& seams, int slot) const {
        seams.top[slot][warp()][lane()] = {u_[0][0], u_[0][1]};
        seams.bottom[slot][warp()][lane()] = {u_[laneRows - 1][0], u_[laneRows - 1][1]};
        __syncthreads();
    }

    template <bool isFirst>
    __device__ void runStage(const phasefield::AllenCahn<float>& equation,
                             const phasefield::LegendreStage& weights, float kappa,
                             const PatchSeams& seams, int slot) {
        float2 above = seams.bottom[slot][max(warp() - 1, 0)][lane()];
        const float2 afterLast = seams.top[slot][min(warp() + 1, patchWarps - 1)][lane()];
#pragma unroll
        for (int r = 0; r < laneRows; ++r) {
            const float2 here{u_[r][0], u_[r][1]};
            const float2 below = r + 1 < laneRows
                                     ? float2{u_[(r + 1) % laneRows][0], u_[(r + 1) % laneRows][1]}
                                     : afterLast;
            const float west = __shfl_up_sync(0xFFFFFFFFU, here.y, 1);
            const float east = __shfl_down_sync(0xFFFFFFFFU, here.x, 1);
            const phasefield::Neighbourhood<float> around[2]{
                {here.x, west, here.y, above.x, below.x}, {here.y, here.x, east, above.y, below.y}};
#pragma unroll
            for (int c = 0; c < 2; ++c) {
                const phasefield::Medium<float> medium{edge_[r][c], edge_[r][c + 1],
                                                       edge_[r + 1][c], forcing_[r][c]};
                const float rate = inner_[r][c] ? equation.rate(around[c], medium) : 0;
                if constexpr (isFirst) {
                    first_[r][c] = older_[r][c] = around[c].centre;
                    firstRate_[r][c] = rate;
                }
                u_[r][c] = weights.next(first_[r][c], around[c].centre, older_[r][c],
                                        firstRate_[r][c], rate, kappa);
                older_[r][c] = around[c].centre;
            }
            above = here;
        }
    }

    int x_, y_;
    bool inner_[laneRows][2];
    float edge_[laneRows + 1][3];
    float forcing_[laneRows][2];
    float u_[laneRows][2];
    float first_[laneRows][2]{};
    float older_[laneRows][2]{};
    float firstRate_[laneRows][2]{};
};

}  // namespace myofield::gpu
