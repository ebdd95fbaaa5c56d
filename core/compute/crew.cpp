#include "core/compute/crew.hpp"
#include "core/base/stopwatch.hpp"

#include <omp.h>

#include <thread>

namespace myofield {
namespace {

/// It spins at first, and later naps: another thread may need the core, or share it.
template <class Ready>
void waitUntil(Ready ready) {
    constexpr double spinningSeconds = 400e-6;
    const Stopwatch watch;
    while (!ready()) {
        if (watch.seconds() > spinningSeconds)
            std::this_thread::sleep_for(std::chrono::microseconds(50));
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
    }
}

}  // namespace

void Crew::run(int threads, const Lead& lead, int errands, const Work& errand) {
    Crew crew;
    FirstFailure failure;
    std::atomic<int> nextErrand = 0;
    std::atomic<bool> ended = false;
#pragma omp parallel num_threads(threads)
    {
        if (omp_get_thread_num() == 0) {
            if (lead) failure.guard([&] { lead(crew); });
            ended = true;
        }
        for (int i = nextErrand++; i < errands; i = nextErrand++) failure.guard([&] { errand(i); });
        while (!ended) {
            waitUntil([&] { return ended || crew.unclaimed_ > 0; });
            crew.help();
        }
    }
    failure.rethrow();
}

void Crew::forEach(int count, const Work& work) {
    work_ = &work;
    unfinished_ = count;
    unclaimed_ = count;
    help();
    waitUntil([&] { return unfinished_ == 0; });
    failure_.rethrow();
}

void Crew::help() {
    // A loop cannot end before a claimed item does, so `work_` is always that item's.
    while (unclaimed_ > 0) {
        const int item = --unclaimed_;
        if (item < 0) return;
        failure_.guard([&] { (*work_)(item); });
        --unfinished_;
    }
}

}  // namespace myofield
