#pragma once

#include <omp.h>

#include <atomic>
#include <vector>

#include "core/compute/parallel.hpp"

namespace myofield::levelset {

/// Gives each thread a run of neighbouring slices that held an equal share of the last step's work.
/// The runs drift slowly, so a thread finds its part of the front in its own cache. One that
/// finishes early helps the others.
class SliceShares {
public:
    SliceShares() = default;
    explicit SliceShares(int slices) : costs_(slices, 1) {}

    /// Calls `work(z)` for every slice; it returns the slice's cost.
    template <class Work>
    void forEach(int threads, const Work& work) {
        std::vector<Share> shares(std::min<std::size_t>(threads, costs_.size()));
        divide(shares);
        const auto count = static_cast<int>(shares.size());
        parallelFor(count, threads, [&](int) {
            const int own = omp_get_thread_num();
            for (int i = 0; i < count; ++i) {
                Share& share = shares[(own + i) % count];
                while (share.next.load(std::memory_order_relaxed) < share.end) {
                    const int z = share.next++;
                    if (z < share.end) costs_[z] = 1 + work(z);
                }
            }
        });
    }

private:
    struct alignas(64) Share {
        std::atomic<int> next;
        int end = 0;
    };

    void divide(std::vector<Share>& shares) const {
        long total = 0;
        for (const int cost : costs_) total += cost;
        long given = 0;
        int z = 0;
        for (int i = 0; i < std::ssize(shares); ++i) {
            shares[i].next.store(z, std::memory_order_relaxed);
            while (given * std::ssize(shares) < total * (i + 1)) given += costs_[z++];
            shares[i].end = z;
        }
    }

    std::vector<int> costs_;
};

}  // namespace myofield::levelset
