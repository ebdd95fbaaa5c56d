#pragma once

#include "core/methods/motion/solver/cpu_team.hpp"
#include "core/methods/motion/solver/iteration.hpp"

namespace myofield::motion {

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
        // One thread takes one operator at a time, so that what lies between stays in the cache.
        const std::size_t together = threads > 1 ? ops.size() : 1;
        for (std::size_t first = 0; first < ops.size(); first += together) {
            applySeparables(bands, {&ops[first], together},
                            source == Source::Kept ? batch.kept(0) : scratch, scratch,
                            scratch + between, threads);
        }
    }

    void shrink(const Plan& plan, const Level& level) const { shrinkByBands(*this, plan, level); }

    void clear(std::size_t from, std::size_t to) const {
        constexpr std::size_t line = 32;  // which divides every array's size
        float* values = batch.kept(0) + from;
        inShares(static_cast<int>((to - from) / line), threads, [&](int begin, int end) {
            std::fill(values + begin * line, values + end * line, 0.0F);
        });
    }

    void compare(const Level& level, bool /*forAssembly*/) const {
        level.lattice.dimensions == 2 ? compareByBands<2>(*this, level)
                                      : compareByBands<3>(*this, level);
    }

    void assemble(const Level& level) const {
        const PackMatrix pack = productsByBands(*this, level);
        if (level.shape.components != 2 || pack.nodes[0] < 8)
            return forEach(Gate::Moved, pack.nodes[0], pack.rows(), pack);
        if (!batch.passes(0, Gate::Moved)) return;
        inShares(level.shape.planes() * pack.nodes[1], threads, [&](int begin, int end) {
            for (int row = begin; row < end; ++row)
                packSplineRow(pack, level.planeEntries, row / pack.nodes[1], row % pack.nodes[1]);
        });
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
    void propose(const Level& /*level*/, const Step& step) const {
        CpuTeam team{threads};
        if (batch.passes(0, Gate::Active)) step.propose(team, 0);
    }

private:
    static constexpr int run = 256;

    template <class Stage>
    static void runRow(const Stage& stage, int columns, int row) {
#pragma GCC ivdep
        for (int x = 0; x < columns; ++x) stage(0, x, row);
    }

    /// The borders apart, and lane by lane, so that the compiler takes eight pixels at once.
    static void runRow(const KeepImages& stage, int columns, int row) {
        const KeepImages::Row line = stage.rowOf(0, row);
        const KeepImages::Difference across = stage.along(0, 1, 3, 1);
        auto* lanes = reinterpret_cast<float*>(line.texels);
#pragma GCC ivdep
        for (std::ptrdiff_t x = 1; x < columns - 1; ++x) {
            line.keptFixed[x] = line.fixed[x];
            lanes[4 * x] = line.moving[x];
            lanes[4 * x + 1] = across.of(line.moving + x);
            lanes[4 * x + 2] = line.down.of(line.moving + x);
            lanes[4 * x + 3] = line.deeper.of(line.moving + x);
        }
        stage.keep(line, 0);
        stage.keep(line, columns - 1);
    }

    static void runRow(const PackMatrix& stage, int columns, int row) {
        const PackMatrix::Row line = stage.rowOf(0, row);
        if (stage.productsPerPlane == 1 && stage.strides[0] == 4) {
            // A spline's case, whose constants let the compiler vectorise.
#pragma omp simd
            for (int x = 0; x < columns; ++x) line.matrix[x] = line.products[4 * x];
            if (line.penalty == nullptr) return;
#pragma omp simd
            for (int x = 0; x < columns; ++x) line.matrix[x] += line.penalty[x];
            return;
        }
        for (int x = 0; x < columns; ++x) stage.pack(line, x);
    }

    /// All entries of one plane for a row of a spline's nodes in 2D, whose partners along x lie
    /// side by side in the products.
    static void packSplineRow(const PackMatrix& pack, const PlaneEntries& entries, int plane,
                              int y) {
        const MatrixShape& shape = pack.shape;
        const int columns = pack.nodes[0];
        const float* products =
            pack.batch.scratch(0) + pack.products + plane * pack.productSize + y * pack.strides[1];
        float* matrix = pack.batch.kept(0) + pack.matrix + plane * shape.planeSize() + y * columns;
        for (int down = 0; down < 3; ++down) {
            const Four* quads = reinterpret_cast<const Four*>(products) + down * columns;
            float* to[3];
            for (int right = 0; right < 3; ++right)
                to[right] = matrix + entries.at(right, down) * shape.pitch;
            for (int next = 0; next < columns; next += 8) {
                const int x = std::min(next, columns - 8);
                Eight split[4];
                splitQuads([&](int i) { return quads[x + i]; }, split);
                for (int right = 0; right < 3; ++right) storeEight(to[right] + x, split[right]);
            }
        }
        if (plane == pairIndex(0, 1) || shape.firstPenalty < 0) return;
        const float* penalty = pack.batch.penalties + shape.firstPenalty + y * columns;
        for (const int entry : {entries.at(0, 0), entries.at(1, 0), entries.at(0, 1)}) {
            const int start = entry * shape.pitch;
#pragma omp simd
            for (int x = start; x < start + columns; ++x) matrix[x] += penalty[x];
        }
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
        float sampled[1 + Axes][run];
        const auto sample = [&](int i) {
            float share[Axes];
            for (int axis = 0; axis < Axes; ++axis) share[axis] = shares[axis][i];
            return sampleTexel<Axes>(moving + corners[i], grid, share).lanes;
        };
        int done = 0;
        for (; done + 8 <= count; done += 8) {
            Eight split[4];
            splitQuads([&](int i) { return sample(done + i); }, split);
            for (int lane = 0; lane <= Axes; ++lane) storeEight(sampled[lane] + done, split[lane]);
        }
        for (; done < count; ++done) {
            const Four texel = sample(done);
            for (int lane = 0; lane <= Axes; ++lane) sampled[lane][done] = texel[lane];
        }

        const float* fixed = at.batch.kept(0) + at.kept.fixed + first;
        float* terms = at.batch.scratch(0) + at.scratch.terms + first;
        float costs[run];
#pragma GCC ivdep
        for (int i = 0; i < count; ++i) {
            float slope[Axes];
            for (int axis = 0; axis < Axes; ++axis)
                slope[axis] = sampled[1 + axis][i] * inside[axis][i];
            costs[i] = pixelTerms<Axes>(sampled[0][i] - fixed[i], slope, terms + i, size);
        }
        float cost = 0;
#pragma omp simd reduction(+ : cost)
        for (int i = 0; i < count; ++i) cost += costs[i];
        return cost;
    }
};

}  // namespace myofield::motion
