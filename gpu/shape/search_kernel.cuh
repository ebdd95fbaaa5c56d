#pragma once

#include <utility>

#include "core/methods/shape/kernels.hpp"

// One kernel takes each search through many steps. A thread evaluates one candidate over a share of
// the samples, so a warp reads the same sample, and nearly the same pixels of the target. When
// searches are few, a team of blocks shares out the samples of each.
namespace myofield::shape {

inline constexpr int searchThreads = 352;  // eight for each candidate of the usual poll
inline constexpr int sumCount = sizeof(Sums) / sizeof(float);

/// Samples are summed in runs of this many, and the runs as integers. So an energy does not depend
/// on how the runs are shared out.
inline constexpr int runSamples = 8;
using Tally = unsigned long long;

/// A sample is x, y and its distances, padded to whole quads and to at least this many.
inline constexpr int leastQuads = 4;

/// What a block needs beside its registers: in shared memory, or in global if it is too large.
struct Workspace {
    struct Candidate {
        Placement placement;
        float squaredWeights;
    };

    /// Where each array starts, in bytes.
    struct Layout {
        int tallies, seen, candidates, sums, energies, order, populations;
        int bytes;
    };

    static Layout layoutFor(const Strategy& strategy, int shares) {
        int bytes = 0;
        const auto take = [&](std::size_t size) {
            return std::exchange(bytes, bytes + static_cast<int>((size + 15) / 16 * 16));
        };
        const std::size_t count = strategy.candidates;
        return {take(count * shares * sumCount * sizeof(Tally)),
                take(count * 2 * sumCount * sizeof(Tally)),
                take(count * sizeof(Candidate)),
                take(count * sumCount * sizeof(float)),
                take(count * sizeof(float)),
                take(count * sizeof(int)),
                take(2 * sizeof(float) * strategy.populationFloats()),
                bytes};
    }

    __device__ Workspace(const Layout& at, char* memory)
        : tallies(reinterpret_cast<Tally*>(memory + at.tallies)),
          seen(reinterpret_cast<Tally*>(memory + at.seen)),
          candidates(reinterpret_cast<Candidate*>(memory + at.candidates)),
          sums(reinterpret_cast<float*>(memory + at.sums)),
          energies(reinterpret_cast<float*>(memory + at.energies)),
          order(reinterpret_cast<int*>(memory + at.order)),
          populations(reinterpret_cast<float*>(memory + at.populations)) {}

    Tally* tallies;  ///< of each thread's share
    Tally* seen;     ///< the team's two running totals, when last read
    Candidate* candidates;
    float* sums;
    float* energies;
    int* order;
    float* populations;  ///< the last and the next
};

struct SearchLaunch {
    Strategy strategy;
    int shares;  ///< a block's threads for each candidate
    Workspace::Layout layout;
    int samples;
    int quads;  ///< of each sample
    const float4* sampleValues;
    const Target* targets;
    Search* searches;
    float* populations;
    float* best;

    const int* running;  ///< the searches of this launch
    int steps;
    int teamSize;
    Tally* teamTallies;  ///< zero at the launch: two for each sum of each running search
    char* workspaces;    ///< null if they fit in shared memory
};

/// How many blocks the device holds at once.
int searchCapacity(Form form, std::size_t sharedBytes);
void launchSearches(const SearchLaunch& launch, int searches, std::size_t sharedBytes);

}  // namespace myofield::shape
