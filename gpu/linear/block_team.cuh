#pragma once

#include "core/compute/team.hpp"
#include "gpu/runtime/reduce.cuh"

namespace myofield::gpu {

inline constexpr int teamThreads = 512;

/// One block's place in the team that works on a job.
struct Seat {
    int job = 0;
    int rank = 0;
    int size = 1;                  ///< of the team, in blocks
    unsigned* arrivals = nullptr;  ///< the team's, zero at the launch
    double* partials = nullptr;    ///< the team's: 2 * maxSums * size
};

/// A solve::Team of blocks within one cooperative launch. Teams wait only for their own blocks, so
/// each job goes at its own pace.
template <class System>
class BlockTeam {
public:
    __device__ BlockTeam(const System& matrix, const Seat& seat) : matrix_(matrix), seat_(seat) {
        // A run of whole warps for each block, so that a row's neighbours share its cache.
        const int runs = (matrix.rows + 32 - 1) / 32;
        const int share = (runs + seat.size - 1) / seat.size * 32;
        firstRow_ = seat.rank * share + static_cast<int>(threadIdx.x);
        endRow_ = min((seat.rank + 1) * share, matrix.rows);
    }

    __device__ const System& system() const { return matrix_; }
    __device__ bool leads() const { return seat_.rank == 0 && threadIdx.x == 0; }

    template <class Work>
    __device__ void forEach(Work work) {
        for (int row = firstRow_; row < endRow_; row += teamThreads) work(row);
        wait();
    }

    template <class Real, class Work>
    __device__ void forProducts(const Real* x, Work work) {
        const System matrix = matrix_;
        forEach([&](int row) { work(row, matrix.rowTimes(row, x)); });
    }

    template <class Work>
    __device__ double total(Work work) {
        solve::Sums<1> own;
        for (int row = firstRow_; row < endRow_; row += teamThreads) own.of[0] += work(row);
        return combine(own).of[0];
    }

    template <class Real, class Work>
    __device__ auto sumProducts(const Real* x, Work work) {
        const System matrix = matrix_;
        decltype(work(0, Real())) own;
        for (int row = firstRow_; row < endRow_; row += teamThreads) {
            const auto terms = work(row, matrix.rowTimes(row, x));
            for (int k = 0; k < own.count; ++k) own.of[k] += terms.of[k];
        }
        return combine(own);
    }

    /// The sums of every thread's terms. Warp k looks after sum k, and every block adds the same
    /// parts in the same order.
    template <int Count, class Real>
    __device__ solve::Sums<Count> combine(const solve::Sums<Count, Real>& terms) {
        const int warp = static_cast<int>(threadIdx.x / 32);
        const int lane = static_cast<int>(threadIdx.x % 32);
        Scratch& shared = scratch();
        for (int k = 0; k < Count; ++k) {
            const Real ofWarp = warpReduce(terms.of[k]);
            if (lane == 0) shared.ofWarps[k][warp] = ofWarp;
        }
        __syncthreads();
        double sum = warp < Count ? warpReduce(lane < warps ? shared.ofWarps[warp][lane] : 0) : 0;
        if (seat_.size > 1) {
            // The halves alternate: a fast block may start the next sum while others still read.
            half_ = 1 - half_;
            double* partials =
                seat_.partials + (half_ * solve::maxSums + warp % Count) * seat_.size;
            if (warp < Count && lane == 0) partials[seat_.rank] = sum;
            wait();
            if (warp < Count) {
                sum = 0;
                for (int rank = lane; rank < seat_.size; rank += 32) sum += partials[rank];
                sum = warpReduce(sum);
            }
        }
        if (warp < Count && lane == 0) shared.ofTeam[warp] = sum;
        __syncthreads();
        solve::Sums<Count> sums;
        for (int k = 0; k < Count; ++k) sums.of[k] = shared.ofTeam[k];
        return sums;
    }

private:
    static constexpr int warps = teamThreads / 32;

    struct Scratch {
        double ofWarps[solve::maxSums][warps];
        double ofTeam[solve::maxSums];
    };
    static __device__ Scratch& scratch() {
        __shared__ Scratch shared;
        return shared;
    }

    __device__ void wait() {
        __syncthreads();
        if (seat_.size == 1) return;
        expected_ += seat_.size;
        if (threadIdx.x == 0) {
            asm volatile("red.release.gpu.add.u32 [%0], 1;" ::"l"(seat_.arrivals) : "memory");
            unsigned arrived = 0;
            do {
                asm volatile("ld.acquire.gpu.u32 %0, [%1];"
                             : "=r"(arrived)
                             : "l"(seat_.arrivals)
                             : "memory");
            } while (static_cast<int>(arrived - expected_) < 0);
        }
        __syncthreads();
    }

    const System& matrix_;
    const Seat& seat_;
    int firstRow_;
    int endRow_;
    unsigned expected_ = 0;
    int half_ = 0;
};

}  // namespace myofield::gpu
