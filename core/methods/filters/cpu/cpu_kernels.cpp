#include "core/methods/filters/cpu/cpu_kernels.hpp"

#include <cstring>

#include "core/base/allocation.hpp"

namespace myofield::filters {
namespace {

/// With the sum in place of the mean.
template <class T>
Levels levelsOfRun(const T* samples, int count) {
    float low = samples[0];
    float high = low;
    double sum = 0;
    // GCC keeps a reduction in registers only in a loop over whole vectors.
    constexpr int lanes = 16;
    float lows[lanes];
    float highs[lanes];
    double sums[lanes] = {};
    std::fill_n(lows, lanes, low);
    std::fill_n(highs, lanes, low);
    int i = 0;
    for (; i + lanes <= count; i += lanes) {
#pragma omp simd
        for (int lane = 0; lane < lanes; ++lane) {
            const float value = samples[i + lane];
            lows[lane] = value < lows[lane] ? value : lows[lane];
            highs[lane] = value > highs[lane] ? value : highs[lane];
            sums[lane] += value;
        }
    }
    for (int lane = 0; lane < lanes; ++lane) {
        const float last = samples[std::min(i + lane, count - 1)];
        low = std::min({low, lows[lane], last});
        high = std::max({high, highs[lane], last});
        sum += sums[lane] + (i + lane < count ? last : 0);
    }
    return {low, high, sum};
}

}  // namespace

std::unique_ptr<Kernels> Kernels::cpu(int threads) {
    return std::make_unique<CpuKernels>(threads);
}

std::shared_ptr<void> CpuKernels::allocate(std::size_t bytes) {
    return allocateOnHost(bytes);
}

void CpuKernels::copy(Planes in, void* out, Direction /*direction*/) {
    forEachRun(in.bytes(), [&](std::size_t first, int count) {
        std::memcpy(static_cast<char*>(out) + first, in.samples<char>() + first, count);
    });
}

Levels CpuKernels::measure(Planes in) {
    std::vector<Levels> runs(runCount(in.size()));
    withSample(in.type, [&]<class T>(T) {
        forEachRun(in.size(), [&](std::size_t first, int count) {
            vectorised(
                [&] { runs[first / runLength] = levelsOfRun(in.samples<T>() + first, count); });
        });
    });
    return combineLevels(runs, in.size());
}

}  // namespace myofield::filters
