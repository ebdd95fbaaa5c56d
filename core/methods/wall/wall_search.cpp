#include "core/methods/wall/wall_search.hpp"

#include "core/compute/parallel.hpp"
#include "core/methods/wall/kernels.hpp"
#include "core/methods/wall/steps/host_sweep.hpp"
#include "core/methods/wall/steps/wall_steps.hpp"

namespace myofield::wall {
namespace {

Found searchOnHost(const WallTask& task) {
    Found found{task.start};
    withHostTeam([&](HostTeam& team) {
        WallSpace space;
        searchWalls(team, task, space, found);
    });
    return found;
}

class CpuKernels final : public Kernels {
public:
    explicit CpuKernels(int threads) : threads_(threads) {}

    int width() const override { return threads_; }

    std::vector<Found> walls(std::span<const WallTask> tasks) override {
        std::vector<Found> found(tasks.size());
        // From the end, where the longer searches are.
        const int last = static_cast<int>(tasks.size()) - 1;
        parallelFor(last + 1, threads_,
                    [&](int i) { found[last - i] = searchOnHost(tasks[last - i]); });
        return found;
    }

    std::vector<std::optional<Ring>> crescents(std::span<const CrescentTask> tasks) override {
        std::vector<std::optional<Ring>> found(tasks.size());
        parallelFor(static_cast<int>(tasks.size()), threads_, [&](int i) {
            found[i] = followCrescent(tasks[i].slice, tasks[i].left, tasks[i].guide);
        });
        return found;
    }

private:
    int threads_;
};

}  // namespace

std::unique_ptr<Kernels> Kernels::cpu(int threads) {
    return std::make_unique<CpuKernels>(threads);
}

Found followWalls(const Slice& slice, const Walls& start, const Guide& guide) {
    return searchOnHost({slice, start, guide});
}

}  // namespace myofield::wall
