#pragma once

#include "core/methods/phasefield/semi_implicit_scheme.hpp"
#include "gpu/linear/block_team.cuh"

namespace myofield::gpu {

/// One block as the team of a crop without edges. It has a multiprocessor to itself, so no other
/// block fills its waits for memory, and it overlaps them itself.
class CropTeam : public BlockTeam<phasefield::ImplicitStencil<false>> {
public:
    __device__ CropTeam(const phasefield::ImplicitStencil<false>& stencil, const Seat& seat)
        : BlockTeam(stencil, seat) {
        for (int k = 0; rowOf(k) < stencil.rows; ++k) {
            inner_ |= static_cast<unsigned>(stencil.inverseDiagonal[rowOf(k)] > 0) << k;
        }
    }

    /// Calls `write(row, read(row))` for each of this thread's rows within the border. `read` only
    /// loads: no load can overtake a store or a branch, so several rows are read first.
    template <class Read, class Write>
    __device__ void forInnerRows(Read read, Write write) const {
        constexpr int together = 4;
#pragma unroll 1
        for (int first = 0; inner_ >> first != 0; first += together) {
            const auto wanted = [&](int k) { return (inner_ >> (first + k) & 1U) != 0; };
            decltype(read(0)) values[together];
#pragma unroll
            for (int k = 0; k < together; ++k) values[k] = read(wanted(k) ? rowOf(first + k) : 0);
#pragma unroll
            for (int k = 0; k < together; ++k) {
                if (wanted(k)) write(rowOf(first + k), values[k]);
            }
        }
    }

    __device__ void forEach(const phasefield::PrepareStep& step) const {
        forInnerRows([&](int row) { return step.read(row); },
                     [&](int row, const auto& inputs) { step.write(row, inputs, 1, true); });
        __syncthreads();
    }

private:
    static __device__ int rowOf(int k) {
        return static_cast<int>(threadIdx.x) + k * teamThreads;
    }

    unsigned inner_ = 0;  ///< a bit for each of this thread's rows
};

}  // namespace myofield::gpu
