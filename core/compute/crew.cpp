#include "core/compute/crew.hpp"

#include <omp.h>

#include <thread>

namespace myofield {
namespace {

/// Now and then it lets another thread have the core, which may be the one that it waits for.
template <class Ready>
void spinUntil(Ready ready) {
    constexpr unsigned turnsPerYield = 4096;
    for (unsigned turn = 1; !ready(); ++turn) {
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
        if (turn % turnsPerYield == 0) std::this_thread::yield();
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
            spinUntil([&] { return ended || crew.unclaimed_ > 0; });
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
    spinUntil([&] { return unfinished_ == 0; });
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
