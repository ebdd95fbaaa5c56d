#pragma once

#include <algorithm>
#include <exception>
#include <functional>

namespace myofield {

/// The cores that this process may use, or OMP_NUM_THREADS.
int availableThreads();

/// Keeps the first exception of several threads, since none may leave a parallel region.
class FirstFailure {
public:
    template <class Work>
    void guard(Work&& work) noexcept {
        try {
            work();
        } catch (...) {
#pragma omp critical(myofield_failure)
            if (!failure_) failure_ = std::current_exception();
        }
    }
    void rethrow() const {
        if (failure_) std::rethrow_exception(failure_);
    }

private:
    std::exception_ptr failure_;
};

/// Calls `work(i)` for each i below `count`, handing the items out as threads come free. An
/// exception reaches the caller once the other items are done.
template <class Work>
void parallelFor(int count, int threads, Work&& work) {
    if (std::min(count, threads) <= 1) {
        for (int i = 0; i < count; ++i) work(i);
        return;
    }
    FirstFailure failure;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (int i = 0; i < count; ++i) failure.guard([&] { work(i); });
    failure.rethrow();
}

/// The same for `work(slice, phase)` in every frame of a cine. A thread begins on the same run of
/// frames in every call, and so finds them in its cache, before it helps with those of the others.
void forEachFrame(std::size_t slices, int phases, int threads,
                  const std::function<void(int, int)>& work);

}  // namespace myofield
