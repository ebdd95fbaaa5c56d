#include "core/compute/parallel.hpp"

#include <omp.h>

#include <atomic>
#include <vector>

namespace myofield {

int availableThreads() {
    return omp_get_max_threads();
}

void forEachFrame(std::size_t slices, int phases, int threads,
                  const std::function<void(int, int)>& work) {
    const long count = static_cast<long>(slices) * phases;
    if (std::min<long>(count, threads) <= 1) {
        for (int frame = 0; frame < count; ++frame) work(frame / phases, frame % phases);
        return;
    }
    struct alignas(64) Run {
        std::atomic<int> next;
        int end = 0;
    };
    std::vector<Run> runs(threads);
    for (int i = 0; i < threads; ++i) {
        runs[i].next = static_cast<int>(count * i / threads);
        runs[i].end = static_cast<int>(count * (i + 1) / threads);
    }
    FirstFailure failure;
#pragma omp parallel num_threads(threads)
    for (int i = 0; i < threads; ++i) {
        Run& run = runs[(omp_get_thread_num() + i) % threads];
        while (run.next < run.end) {
            const int frame = run.next++;
            if (frame < run.end) failure.guard([&] { work(frame / phases, frame % phases); });
        }
    }
    failure.rethrow();
}

}  // namespace myofield
