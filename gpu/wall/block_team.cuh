#pragma once

#include "core/wall/steps/team.hpp"
#include "gpu/runtime/reduce.cuh"

namespace myofield::wall {

inline constexpr int blockThreads = 512;
inline constexpr unsigned allLanes = 0xFFFFFFFFU;

/// An integer that is ordered as the floats are.
__device__ inline unsigned orderedKey(float value) {
    const unsigned bits = __float_as_uint(value + 0.0F);  // the sum turns -0 into 0
    return bits ^ (bits >> 31 != 0 ? 0xFFFFFFFFU : 0x80000000U);
}

__device__ inline float valueOfKey(unsigned key) {
    return __uint_as_float(key ^ (key >> 31 != 0 ? 0x80000000U : 0xFFFFFFFFU));
}

__device__ inline unsigned leastInWarp(unsigned value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_min_sync(allLanes, value);
#else
    return gpu::warpReduce(value, [](unsigned a, unsigned b) { return min(a, b); });
#endif
}

/// A block as a team; HostTeam describes the members. Each call waits for the whole block before
/// and after its work, so the code between calls may read anything.
class BlockTeam {
public:
    Scratch& scratch;

    __device__ BlockTeam(Scratch& shared, const Waves& waves) : scratch(shared), waves_(waves) {}

    __device__ const Waves& waves() const { return waves_; }
    __device__ static int member() { return static_cast<int>(threadIdx.x); }
    __device__ static int lane() { return member() % 32; }
    __device__ static int warp() { return member() / 32; }

    template <class Work>
    __device__ void together(Work work) const {
        __syncthreads();
        work();
        __syncthreads();
    }

    template <class Work>
    __device__ void once(Work work) const {
        each(1, [&](int) { work(); });
    }

    /// `count` is blockThreads at most.
    template <class Work>
    __device__ void each(int count, Work work) const {
        together([&] {
            if (member() < count) work(member());
        });
    }

    template <class Work>
    __device__ void table(int rows, int columns, Work work) const {
        const unsigned perColumn = 0xFFFFFFFFU / columns + 1;
        together([&] {
#pragma unroll 2
            for (int i = member(); i < rows * columns; i += blockThreads) {
                const int row = static_cast<int>(__umulhi(i, perColumn));
                work(row, i - row * columns);
            }
        });
    }

    template <int Count, class Work>
    __device__ void scan(int steps, Work work) const {
        each(rays, [&](int ray) {
            std::array<float, Count> state{};
#pragma unroll 4
            for (int step = 0; step < steps; ++step) work(step, ray, state);
        });
    }

    template <class Rule>
    __device__ void largest(int count, PerRay& into, Rule rule) const {
        constexpr int helpers = blockThreads / rays;
        const int ray = member() / helpers;
        together([&] {
            float most = -infinite;
#pragma unroll 4
            for (int i = member() % helpers; i < count; i += helpers) {
                most = greater(rule(i, ray), most);
            }
            for (int apart = helpers / 2; apart > 0; apart /= 2) {
                most = greater(most, __shfl_xor_sync(allLanes, most, apart));
            }
            if (member() % helpers == 0) into[ray] = most;
        });
    }

    template <class Rule>
    __device__ void sums(int count, Rule rule) const {
        together([&] {
            for (int i = warp(); i < count; i += blockThreads / 32) {
                const float sum = gpu::warpReduce(rule(i, lane()) + rule(i, lane() + 32));
                if (lane() == 0) scratch.sums[i] = sum;
            }
        });
    }

    __device__ float quantile(int rows, double share) const {
        return quantileOfList(scratch.list[0].data(), rows * rays, share);
    }

    template <class Work>
    __device__ void fewOnly(Work work) const {
        together([&] {
            if (warp() == 0) work();
        });
    }

    template <class Price>
    __device__ static int cheapest(int count, Price price) {
        unsigned best = 0;
        float least = infinite;
#pragma unroll 8
        for (int first = 0; first < count; first += 32) {
            const int i = first + lane();
            const float own = i < count ? price(i) : infinite;
            best = own < least ? i : best;
            least = lesser(own, least);
        }
        const unsigned key = orderedKey(least);
        return static_cast<int>(leastInWarp(key == leastInWarp(key) ? best : ~0U));
    }

    __device__ static bool leads() {
        return lane() == 0;
    }

private:
    /// Finds the answer's bits from the top, by counting the values below each guess.
    __device__ static float quantileOfList(const float* values, int count, double share) {
        constexpr int most = listRows * rays / blockThreads;
        const unsigned none = orderedKey(absent);
        unsigned keys[most];
        for (int i = 0; i < most; ++i) {
            const int place = i * blockThreads + member();
            keys[i] = orderedKey(place < count ? lesser(values[place], absent) : absent);
        }
        const auto countBelow = [&](unsigned bound) {
            int below = 0;
            for (int i = 0; i < most; ++i) {
                if (i == 0 || i * blockThreads < count)
                    below += __syncthreads_count(keys[i] < bound);
            }
            return below;
        };
        const int present = countBelow(none);
        if (present == 0) return 0;
        const int rank = rankOf(share, present);
        unsigned found = 0;
#pragma unroll 1
        for (unsigned bit = 1U << 31; bit != 0; bit /= 2) {
            if (countBelow(found | bit) <= rank) found |= bit;
        }
        return valueOfKey(found);
    }

    const Waves& waves_;
};

}  // namespace myofield::wall
