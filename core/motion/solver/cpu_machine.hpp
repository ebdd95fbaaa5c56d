#pragma once

#include "core/base/flush_denormals.hpp"
#include "core/base/vectorised.hpp"
#include "core/compute/parallel.hpp"
#include "core/motion/solver/iteration.hpp"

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
    using Lanes = float __attribute__((vector_size(32)));
    using LooseLanes = float __attribute__((vector_size(32), aligned(4)));
    int threads = 1;

    static const LooseLanes* lanesAt(const float* values) {
        return reinterpret_cast<const LooseLanes*>(values);
    }
    static void store(float* to, const Lanes& values) {
        *reinterpret_cast<LooseLanes*>(to) = values;
    }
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

/// Runs the stages of iteration.hpp for a batch of one pair.
struct CpuMachine {
    BatchView batch;
    const BandPool& bands;
    int threads = 1;

    template <class Stage>
    void forEach(Gate gate, int columns, int rows, const Stage& stage) const {
        if (!batch.passes(0, gate)) return;
        inShares(rows, threads, [&](int begin, int end) {
            const Stage local = stage;
            for (int row = begin; row < end; ++row) runRow(local, columns, row);
        });
    }

    void apply(Gate gate, const std::vector<Separable>& ops, Source source,
               std::size_t between) const {
        if (!batch.passes(0, gate)) return;
        float* scratch = batch.scratch(0);
        for (const Separable& op : ops) {
            applySeparable(bands, op, source == Source::Kept ? batch.kept(0) : scratch, scratch,
                           scratch + between, threads);
        }
    }

    template <int Axes>
    void linearise(const Linearisation& pixels) const {
        const Extent& grid = pixels.grid;
        inShares(grid.rows * grid.slices, threads, [&](int begin, int end) {
            const Linearisation local = pixels;
            for (int row = begin; row < end; ++row) {
                float cost = 0;
                for (int x = 0; x < grid.columns; x += run) {
                    cost += lineariseRun<Axes>(local, row, x, std::min(run, grid.columns - x));
                }
                batch.scratch(0)[pixels.scratch.costs + row] = cost;
            }
        });
    }

    template <class Step>
    void judge(const Step& step) const {
        CpuTeam team{threads};
        step.judge(team, 0);
    }

    template <class Step>
    void propose(const Step& step) const {
        CpuTeam team{threads};
        if (batch.passes(0, Gate::Active)) step.propose(team, 0, batch.kept(0));
    }

private:
    static constexpr int run = 256;

    template <class Stage>
    static void runRow(const Stage& stage, int columns, int row) {
#pragma GCC ivdep
        for (int x = 0; x < columns; ++x) stage(0, x, row);
    }

    static void runRow(const PackMatrix& stage, int columns, int row) {
        const PackMatrix::Row line = stage.rowOf(0, row);
        if (stage.productsPerPlane == 1 && stage.strides[0] == 4) {
            // The default form's case, whose constants let the compiler vectorise.
#pragma omp simd
            for (int x = 0; x < columns; ++x) line.matrix[x] = line.products[4 * x];
            if (line.penalty == nullptr) return;
#pragma omp simd
            for (int x = 0; x < columns; ++x) line.matrix[x] += line.penalty[x];
            return;
        }
        for (int x = 0; x < columns; ++x) stage.pack(line, x);
    }

    /// Three loops, since only the sampling cannot work on eight pixels at once.
    template <int Axes>
    static float lineariseRun(const Linearisation& at, int row, int start, int count) {
        const Extent& grid = at.grid;
        const std::size_t size = grid.size();
        const std::size_t first = static_cast<std::size_t>(row) * grid.columns + start;
        const float* field = at.batch.scratch(0) + at.scratch.field + first;
        const int y = row % grid.rows;
        const int z = row / grid.rows;

        int corners[run];
        float shares[Axes][run];
        float inside[Axes][run];
        for (int i = 0; i < count; ++i) {
            int corner = 0;
            for (int axis = Axes - 1; axis >= 0; --axis) {
                const AxisPlace place = at.placeOf(
                    axis, axis == 0 ? start + i : (axis == 1 ? y : z), field[axis * size + i]);
                corner = corner * (axis == 0 ? grid.columns : grid.rows) + place.index;
                shares[axis][i] = place.share;
                inside[axis][i] = place.inside;
            }
            corners[i] = corner;
        }

        const auto* moving = reinterpret_cast<const Texel*>(at.batch.kept(0) + at.kept.moving);
        alignas(Texel) float sampled[4 * run];
        for (int i = 0; i < count; ++i) {
            float share[Axes];
            for (int axis = 0; axis < Axes; ++axis) share[axis] = shares[axis][i];
            reinterpret_cast<Texel*>(sampled)[i] =
                sampleTexel<Axes>(moving + corners[i], grid, share);
        }

        const float* fixed = at.batch.kept(0) + at.kept.fixed + first;
        float terms[termCount(Axes) * run];  // here, where the compiler can see that none overlap
        float costs[run];
        for (int i = 0; i < count; ++i) {
            float slope[Axes];
            for (int axis = 0; axis < Axes; ++axis)
                slope[axis] = sampled[4 * i + 1 + axis] * inside[axis][i];
            costs[i] = pixelTerms<Axes>(sampled[4 * i] - fixed[i], slope, terms + i, run);
        }
        for (int term = 0; term < termCount(Axes); ++term) {
            std::copy_n(terms + term * run, count,
                        at.batch.scratch(0) + at.scratch.terms + term * size + first);
        }
        float cost = 0;
#pragma omp simd reduction(+ : cost)
        for (int i = 0; i < count; ++i) cost += costs[i];
        return cost;
    }
};

}  // namespace myofield::motion
