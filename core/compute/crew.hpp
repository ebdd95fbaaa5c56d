#pragma once

#include <atomic>
#include <functional>

#include "core/compute/parallel.hpp"

namespace myofield {

/// Threads that help a leader with many short loops, while some of them run errands of their own.
/// They look for work many times a millisecond, so the whole job should be short.
class Crew {
public:
    using Lead = std::function<void(Crew&)>;
    using Work = std::function<void(int)>;

    /// The leader alone.
    Crew() = default;

    /// Calls `lead` on this thread, and `errand(i)` for each i below `errands` on any. An exception
    /// reaches the caller once all are done.
    static void run(int threads, const Lead& lead, int errands = 0, const Work& errand = {});

    /// Calls `own` on this thread, while the others do `lead` and help with its loops.
    static void runBeside(int threads, const std::function<void()>& own, const Lead& lead);

    /// The leader's parallelFor.
    void forEach(int count, const Work& work);
    /// The same for `work(slice, phase)`.
    void forEachFrame(std::size_t slices, int phases, const std::function<void(int, int)>& work) {
        forEach(static_cast<int>(slices) * phases,
                [&](int frame) { work(frame / phases, frame % phases); });
    }

private:
    /// Takes items of the present loop until none is left.
    void help();

    const Work* work_ = nullptr;
    FirstFailure failure_;
    alignas(64) std::atomic<int> unclaimed_ = 0;
    alignas(64) std::atomic<int> unfinished_ = 0;
};

}  // namespace myofield
