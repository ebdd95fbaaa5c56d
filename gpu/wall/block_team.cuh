#pragma once

#include "core/methods/wall/steps/team.hpp"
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

/// A quantile is found by guessing five bits of its key in each round.
inline constexpr int guessRounds = 7;

struct TeamMemory {
    struct alignas(4) Way {
        short next;
        unsigned char x;
        unsigned char y;
    };

    alignas(16) Scratch scratch;
    std::array<int, guessRounds * 32> belowGuess;
    std::array<uint2, blockThreads / 32> cheapestOfWarp;
    std::array<Way, blockThreads> ways;  ///< for walkBack, as is the apex
    PixelIndex apex;
};

/// A block as a team; HostTeam describes the members. Each call waits for the whole block before
/// and after its work, so the code between calls may read anything.
class BlockTeam {
public:
    TeamMemory& memory;
    Scratch& scratch;

    __device__ BlockTeam(TeamMemory& shared, const Waves& waves)
        : memory(shared), scratch(shared.scratch), waves_(waves) {}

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

    /// Each lane tries one guess, and each warp counts its share of the values below it.
    __device__ float quantile(int rows, double share) const {
        each(guessRounds * 32, [&](int i) { memory.belowGuess[i] = 0; });
        const auto* values = reinterpret_cast<const float4*>(scratch.list.data()) + warp() * rows;
        const unsigned none = orderedKey(absent);
        unsigned found = 0;
        int rank = 0;
#pragma unroll 1
        for (int round = 0; round < guessRounds; ++round) {
            const int shift = max(27 - 5 * round, 0);
            // Lane 0's guess is known not to be too high, so it counts the values that are present.
            const float guess =
                valueOfKey(lane() == 0 ? none : min(found + (lane() << shift), none));
            int below = 0;
            for (int i = 0; i < rows; ++i) {
                const float4 four = values[i];
                below += (four.x < guess) + (four.y < guess) + (four.z < guess) + (four.w < guess);
            }
            int& total = memory.belowGuess[32 * round + lane()];
            atomicAdd(&total, below);
            __syncthreads();
            if (round == 0) rank = rankOf(share, __shfl_sync(allLanes, total, 0));
            found += __popc(__ballot_sync(allLanes, lane() > 0 && total <= rank)) << shift;
        }
        return memory.belowGuess[0] > 0 ? valueOfKey(found) : 0;
    }

    template <class Work>
    __device__ void inTurn(int steps, int count, Work work) const {
        __syncthreads();
        for (int step = 0; step < steps; ++step) {
            if (member() < count) work(step, member());
            __syncthreads();
        }
    }

    template <class Price>
    __device__ int cheapest(int count, Price price) const {
        const auto firstLeast = [](uint2 own) {
            const unsigned key = leastInWarp(own.x);
            return make_uint2(key, leastInWarp(own.x == key ? own.y : ~0U));
        };
        together([&] {
            unsigned best = 0;
            float least = infinite;
#pragma unroll 4
            for (int i = member(); i < count; i += blockThreads) {
                const float own = price(i);
                best = own < least ? i : best;
                least = lesser(own, least);
            }
            const uint2 ofWarp = firstLeast(make_uint2(orderedKey(least), best));
            if (lane() == 0) memory.cheapestOfWarp[warp()] = ofWarp;
        });
        return static_cast<int>(firstLeast(memory.cheapestOfWarp[lane() % (blockThreads / 32)]).y);
    }

private:
    static_assert(blockThreads / 32 * 4 == rays, "a warp reads four values of each row");

    const Waves& waves_;
};

}  // namespace myofield::wall
