#pragma once

#include <vector>

#include "core/base/flush_denormals.hpp"
#include "core/base/vectorised.hpp"
#include "core/compute/parallel.hpp"
#include "core/methods/motion/solver/eight.hpp"

// The CPU's Team of normal_equations.hpp.
namespace myofield::motion {

/// Calls `work(begin, end)` for even shares of the items, as vector code.
template <class Work>
void inShares(int count, int threads, Work&& work) {
    const int shares = std::max(1, std::min(count, threads));
    const auto start = [&](long share) { return static_cast<int>(count * share / shares); };
    parallelFor(shares, threads, [&](int share) {
        const FlushDenormals flushing;
        vectorised([&] { work(start(share), start(share + 1)); });
    });
}

/// Only products with the matrix are worth sharing among threads. No sum depends on their number.
struct CpuTeam {
    static constexpr int lanes = 8;
    using Lanes = Eight;
    using LooseLanes = float __attribute__((vector_size(32), aligned(4)));
    int threads = 1;

    static const LooseLanes* lanesAt(const float* values) {
        return reinterpret_cast<const LooseLanes*>(values);
    }
    static void store(float* to, const Lanes& values) { storeEight(to, values); }
    static float total(const Lanes& v) {
        return (v[0] + v[4] + (v[1] + v[5])) + (v[2] + v[6] + (v[3] + v[7]));
    }

    static bool leads() { return true; }

    template <class Work>
    static void forEach(int count, Work work) {
        vectorised([&] {
            const Work local = work;
#pragma omp simd
            for (int i = 0; i < count; ++i) local(i);
        });
    }

    template <class Work>
    static float sum(int count, Work work) {
        float result = 0;
        vectorised([&] {
            const Work local = work;
            float total = 0;
#pragma omp simd reduction(+ : total)
            for (int i = 0; i < count; ++i) total += local(i);
            result = total;
        });
        return result;
    }

    template <class Work>
    float sumRows(int count, Work work) const {
        std::vector<float> parts(count);
        inShares(count, count < 1024 ? 1 : threads, [&](int begin, int end) {
            const Work local = work;
            for (int i = begin; i < end; ++i) parts[i] = local(i);
        });
        return sum(count, [values = parts.data()](int i) { return values[i]; });
    }

    template <class Work>
    static float largest(int count, Work work) {
        float result = 0;
        for (int i = 0; i < count; ++i) result = std::max(result, work(i));
        return result;
    }
};

}  // namespace myofield::motion
