#pragma once

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/base/flush_denormals.hpp"
#include "core/base/vectorised.hpp"
#include "core/compute/linear/rgcsr.hpp"
#include "core/compute/team.hpp"

namespace myofield::solve {

/// One OpenMP thread's part in a Team. Sums are formed chunk by chunk, so they do not depend on
/// the number of threads. It is also the Algebra of the plain variant.
template <class System>
class CpuTeam {
public:
    /// Calls `work(team)` on each of up to `threads` threads. It must not throw.
    template <class Work>
    static void run(const System& matrix, int threads, Work work) {
        const int chunks = (matrix.rows + chunkRows - 1) / chunkRows;
        std::vector<double> partials(std::size_t{2} * chunks * maxSums);
#pragma omp parallel num_threads(std::clamp(chunks / leastChunksPerThread, 1, threads))
        {
            const FlushDenormals flush;
            CpuTeam team(matrix, chunks, partials.data());
            work(team);
        }
    }

    const System& system() const {
        return matrix_;
    }
    bool leads() const {
        return firstChunk_ == 0;
    }

    template <class Work>
    void forEach(Work work) {
        forProducts<false, double>(nullptr, [=](int row, double) { work(row); });
    }

    template <bool Multiply = true, class Real, class Work>
    void forProducts(const Real* x, Work work) {
        const int begin = firstChunk_ * chunkRows;
        const int end = std::min(endChunk_ * chunkRows, matrix_.rows);
        vectorised([&] {
            visit<Multiply>(begin, end, x, [=](int row, int, Real product) { work(row, product); });
        });
        wait();
    }

    template <class Work>
    double total(Work work) {
        return sumProducts<false, double>(nullptr,
                                          [=](int row, double) { return Sums<1>{{work(row)}}; })
            .of[0];
    }

    template <bool Multiply = true, class Real, class Work>
    auto sumProducts(const Real* x, Work work) {
        using Result = decltype(work(0, Real()));
        // The halves alternate: a fast thread may start the next sum while others still read.
        half_ = 1 - half_;
        double* partials = partials_ + half_ * chunks_ * maxSums;
        vectorised([&] {
            for (int chunk = firstChunk_; chunk < endChunk_; ++chunk) {
                typename Result::Term lanes[Result::count][groupRows] = {};
                const int end = std::min((chunk + 1) * chunkRows, matrix_.rows);
                visit<Multiply>(chunk * chunkRows, end, x,
                                [=, &lanes](int row, int lane, Real product) {
                                    const Result terms = work(row, product);
                                    for (int k = 0; k < Result::count; ++k)
                                        lanes[k][lane] += terms.of[k];
                                });
                for (int k = 0; k < Result::count; ++k) {
                    double sum = 0;

#pragma omp simd reduction(+ : sum)
                    for (int lane = 0; lane < groupRows; ++lane) sum += lanes[k][lane];
                    partials[chunk * maxSums + k] = sum;
                }
            }
        });
        wait();
        Sums<Result::count> result;
        for (int chunk = 0; chunk < chunks_; ++chunk) {
            for (int k = 0; k < Result::count; ++k) result.of[k] += partials[chunk * maxSums + k];
        }
        return result;
    }

    void multiply(const double* x, double* y) {
        forProducts(x, [=](int row, double product) { y[row] = product; });
    }
    double dot(const double* x, const double* y) {
        return total([=](int row) { return x[row] * y[row]; });
    }
    double norm(const double* x) {
        return std::sqrt(dot(x, x));
    }
    void axpy(double a, const double* x, double* y) {
        forEach([=](int row) { y[row] += a * x[row]; });
    }
    void scale(double a, double* x) {
        forEach([=](int row) { x[row] *= a; });
    }

private:
    static constexpr int chunkRows = 32 * groupRows;
    static constexpr int leastChunksPerThread = 2;

    CpuTeam(const System& matrix, int chunks, double* partials)
        : matrix_(matrix),
          chunks_(chunks),
          firstChunk_(chunks * omp_get_thread_num() / omp_get_num_threads()),
          endChunk_(chunks * (omp_get_thread_num() + 1) / omp_get_num_threads()),
          partials_(partials) {}

    /// Even a lone thread's barrier would make a system call.
    void wait() const {
        if (endChunk_ - firstChunk_ == chunks_) return;
#pragma omp barrier
    }

    /// A group at a time, with its rows as the vector lanes.
    template <bool Multiply, class Real, class Work>
    void visit(int begin, int end, const Real* x, Work work) const {
        const System matrix = matrix_;
        const auto group = [&](int first, int lanes) {
            if constexpr (Multiply && std::is_same_v<System, RgCsrView>) {
                double products[groupRows] = {};
                const int* slots = matrix.groupPtrs + first / groupRows;
                for (int slot = slots[0]; slot < slots[1]; slot += groupRows) {
                    addProducts(matrix.values + slot, matrix.columns + slot, x, products);
                }
#pragma GCC ivdep
                for (int lane = 0; lane < lanes; ++lane) {
                    work(first + lane, lane, static_cast<Real>(products[lane]));
                }
            } else {
#pragma GCC ivdep
                for (int lane = 0; lane < lanes; ++lane) {
                    work(first + lane, lane, Multiply ? matrix.rowTimes(first + lane, x) : 0);
                }
            }
        };
        for (; begin + groupRows <= end; begin += groupRows) group(begin, groupRows);
        if (begin < end) group(begin, end - begin);
    }

    template <class Real>
    static void addProducts(const double* values, const int* columns, const Real* x,
                            double* __restrict products) {
        // In a stencil's matrix most columns run in sequence, and need no gather.
        const int first = columns[0];
        int strays = 0;
#pragma omp simd reduction(| : strays)
        for (int lane = 0; lane < groupRows; ++lane) strays |= (columns[lane] - lane) ^ first;
        if (strays == 0) {
            for (int lane = 0; lane < groupRows; ++lane)
                products[lane] += values[lane] * x[first + lane];
        } else {
            for (int lane = 0; lane < groupRows; ++lane)
                products[lane] += values[lane] * x[columns[lane]];
        }
    }

    System matrix_;
    int chunks_;
    int firstChunk_;
    int endChunk_;
    double* partials_;
    int half_ = 0;
};

}  // namespace myofield::solve
