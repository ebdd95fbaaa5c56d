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
    std::atomic<int> tasks = errands + 1;
#pragma omp parallel num_threads(threads)
    {
        if (omp_get_thread_num() == 0) {
            if (lead) failure.guard([&] { lead(crew); });
            --tasks;
        }
        for (int i = nextErrand++; i < errands; i = nextErrand++, --tasks)
            failure.guard([&] { errand(i); });
        while (tasks > 0) {
            waitUntil([&] { return tasks == 0 || crew.unclaimed_ > 0; });
            crew.help();
        }
    }
    failure.rethrow();
}

void Crew::runBeside(int threads, const std::function<void()>& own, const Lead& lead) {
    std::atomic<Crew*> shared = nullptr;
    run(
        threads,
        [&](Crew& crew) {
            shared = &crew;
            own();
        },
        1,
        [&](int) {
            waitUntil([&] { return shared != nullptr; });
            lead(*shared);
        });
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
