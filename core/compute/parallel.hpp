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

/// A loop within one item of a parallelFor. Threads that have run out of items help with it.
template <class Work>
void nestedFor(int count, Work&& work) {
    std::exception_ptr failure;
#pragma omp taskloop grainsize(1) shared(work, failure)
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

}  // namespace myofield
