#include "core/methods/motion/solver/solve_pairs.hpp"

#include <algorithm>

#include "core/compute/parallel.hpp"
#include "core/compute/run_loop.hpp"

namespace myofield::motion {
namespace {

/// Parameters of that level, on the finest lattice.
std::vector<float> refinedToFinest(const Plan& plan, const Level* level,
                                   std::vector<float> values) {
    while (level != &plan.levels.back()) {
        const std::size_t coarseNodes = level->lattice.nodes();
        ++level;
        std::vector<float> finer(level->lattice.parameters());
        std::vector<float> between(level->refine[0].betweenPasses(false));
        for (std::size_t c = 0; c < level->refine.size(); ++c) {
            const Separable op{level->refine[c].axes, c * coarseNodes, c * level->lattice.nodes()};
            applySeparables(plan.bands, {&op, 1}, values.data(), finer.data(), between.data());
        }
        values = std::move(finer);
    }
    return values;
}

/// Gathers the batches' results as they come.
class Collector {
public:
    Collector(const Plan& plan, std::size_t pairs, int threads)
        : plan_(plan),
          threads_(threads),
          costs_(pairs),
          solution_{.parts = std::vector<Part>(pairs)} {}

    /// The first touch of a cine's parts takes about as long as a GPU needs to solve them.
    void makeRoom(int first, int count) {
        const std::size_t size = plan_.levels.back().lattice.parameters();
        parallelFor(count, threads_, [&](int pair) { solution_.parts[first + pair].resize(size); });
    }

    void take(Kernels& kernels, int first, int count, int steps) {
        const Level& level = plan_.levelOf(steps - 1);
        const std::span<Part> parts = std::span(solution_.parts).subspan(first, count);
        for (Part& part : parts) part.resize(level.lattice.parameters());
        const std::vector<float> costs = kernels.read(steps, parts);
        for (std::size_t pair = 0; pair < parts.size(); ++pair) {
            parts[pair] = refinedToFinest(plan_, &level, std::move(parts[pair]));
            const float* own = costs.data() + pair * plan_.steps();
            costs_[first + pair].assign(own, own + steps);
        }
    }

    Solution& solution() {
        std::vector<double> sums(plan_.steps());
        std::vector<bool> taken(plan_.steps());
        int begun = 0;
        int unsettled = 0;
        solution_.iterations = 0;
        for (const std::vector<float>& costs : costs_) {
            if (costs.empty()) continue;
            ++begun;
            float latest = 0;
            long iterations = 0;
            for (int step = 0; step < plan_.steps(); ++step) {
                const bool worked = step < std::ssize(costs) && costs[step] >= 0;
                if (worked) latest = costs[step];
                if (worked && step != plan_.levelOf(step).firstStep) ++iterations;

                taken[step] = taken[step] || worked;
                sums[step] += latest;
            }
            solution_.iterations = std::max(solution_.iterations, iterations);
            if (stillGaining(costs)) ++unsettled;
        }
        solution_.costs.clear();
        for (int step = 0; step < plan_.steps(); ++step) {
            if (taken[step]) solution_.costs.push_back(static_cast<float>(sums[step] / begun));
        }
        solution_.outcome = 10 * unsettled > begun ? Outcome::LimitReached : Outcome::Converged;
        return solution_;
    }

private:
    /// Whether the limit stopped a pair that was far from done.
    bool stillGaining(const std::vector<float>& costs) const {
        if (std::ssize(costs) < plan_.steps() || costs.back() < 0) return false;
        const float before = costs[costs.size() - 2];
        return before - costs.back() >= 3 * plan_.rule.tolerance * before;
    }

    const Plan& plan_;
    int threads_;
    std::vector<std::vector<float>> costs_;
    Solution solution_;
};

}  // namespace

Solution solvePairs(Kernels& kernels, const Plan& plan, std::span<const FramePair> pairs,
                    int threads, RunControl& control,
                    const std::function<void(const Solution&)>& preview) {
    Collector collector(plan, pairs.size(), threads);
    const std::size_t limit = kernels.batchLimit(plan);
    const std::size_t batches = (pairs.size() + limit - 1) / limit;
    std::size_t batch = 0;
    int step = 0;
    const auto startOf = [&](std::size_t index) {
        return static_cast<int>(pairs.size() * index / batches);
    };
    const auto batchSize = [&] { return startOf(batch + 1) - startOf(batch); };
    const auto collect = [&] {
        if (step > 0) collector.take(kernels, startOf(batch), batchSize(), step);
    };

    // Tracking takes nine steps, which a GPU then gets without a wait between.
    RunPlan run{.maxSteps = static_cast<long>(batches) * plan.steps(),
                .firstBatch = preview ? 8 : 9};
    run.advance = [&](long asked) {
        if (step == 0) kernels.begin(plan, pairs, startOf(batch), batchSize());
        // Small batches that nobody watches are short enough to take whole, which suits the cache.
        if (!preview && batches > 1 && batchSize() > 1 && plan.extent.size() <= 1 << 18)
            asked = plan.steps();
        const auto count = static_cast<int>(std::min<long>(asked, plan.steps() - step));
        kernels.advance(step, count);
        if (step == 0) collector.makeRoom(startOf(batch), batchSize());
        const Level& level = plan.levelOf(step + count - 1);
        const int levelEnd = level.firstStep + level.iterations + 1;
        step = step + count < levelEnd && kernels.unfinished() ? step + count : levelEnd;
        if (step == plan.steps()) {
            collect();
            step = 0;
            ++batch;
        }
        return Advance{count, batch == batches ? std::optional(Outcome::Converged) : std::nullopt};
    };
    if (preview) {
        run.preview = [&](long /*steps*/) {
            collect();
            preview(collector.solution());
        };
    }
    const bool cancelled = runLoop(run, control).outcome == Outcome::Cancelled;
    collect();
    Solution solution = std::move(collector.solution());
    if (cancelled) solution.outcome = Outcome::Cancelled;
    return solution;
}

std::vector<float> errorCurveOf(std::vector<float> costs) {
    const float first = costs.empty() ? 0 : costs[0];
    for (float& cost : costs) cost = first > 0 ? cost / first : 0;
    return costs;
}

}  // namespace myofield::motion
