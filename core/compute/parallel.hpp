#pragma once

#include <algorithm>
#include <exception>

namespace myofield {

/// The cores that this process may use, or OMP_NUM_THREADS.
int availableThreads();

/// Calls `work(i)` for each i below `count`, handing the items out as threads come free. An
/// exception reaches the caller once the other items are done.
template <class Work>
void parallelFor(int count, int threads, Work&& work) {
    if (std::min(count, threads) <= 1) {
        for (int i = 0; i < count; ++i) work(i);
        return;
    }
    std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (int i = 0; i < count; ++i) {
        try {
            work(i);
        } catch (...) {
#pragma omp critical(myofield_failure)
            if (!failure) failure = std::current_exception();
        }
    }
    if (failure) std::rethrow_exception(failure);
}

/// Calls `work(slice, phase)` for every frame of a cine. Its slices alone are too few for many
/// threads.
template <class Work>
void forEachFrame(std::size_t slices, int phases, int threads, Work&& work) {
    parallelFor(static_cast<int>(slices) * phases, threads,
                [&](int frame) { work(frame / phases, frame % phases); });
}

}  // namespace myofield
