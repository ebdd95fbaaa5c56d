#pragma once

#include "core/shape/kernels.hpp"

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

    Tally* tallies;  ///< of each thread's share
    Tally* seen;     ///< the team's two running totals, when last read
    Candidate* candidates;
    float* sums;
    float* energies;
    int* order;
    float* populations;  ///< the last and the next
    std::size_t bytes = 0;

    MYOFIELD_HD static int sharesOf(const Strategy& strategy) {
        return strategy.candidates < searchThreads ? searchThreads / strategy.candidates : 1;
    }

    MYOFIELD_HD Workspace(const Strategy& strategy, char* memory) {
        const auto take = [&]<class T>(T*& array, int count) {
            array = memory != nullptr ? reinterpret_cast<T*>(memory + bytes) : nullptr;
            bytes += (count * sizeof(T) + 15) / 16 * 16;
        };
        take(tallies, sharesOf(strategy) * sumCount * strategy.candidates);
        take(seen, 2 * sumCount * strategy.candidates);
        take(candidates, strategy.candidates);
        take(sums, sumCount * strategy.candidates);
        take(energies, strategy.candidates);
        take(order, strategy.candidates);
        take(populations, 2 * strategy.populationFloats());
    }
};

struct SearchLaunch {
    Strategy strategy;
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
