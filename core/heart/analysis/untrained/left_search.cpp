#include "core/heart/analysis/untrained/left_search.hpp"

#include <algorithm>

#include "core/methods/phasefield/forcing.hpp"

namespace myofield::analysis {
namespace {

constexpr float leastTaper = 0.1F;  // mm of radius for each mm towards the apex
constexpr float rivalOvalPrice = 2.0F;
constexpr float strayPrice = 0.03F;
constexpr float keptContrast = 0.8F;  // of the first phase's
constexpr float outgrownMm = 3.0F;

/// The better of each task's own result and that of a start from its expected centre alone.
std::vector<wall::Found> withRivals(std::vector<wall::WallTask> tasks, wall::Searcher& searcher) {
    std::vector<wall::SeedTask> seeds;
    seeds.reserve(tasks.size());
    for (const wall::WallTask& task : tasks) {
        seeds.push_back({task.slice, task.guide.expected.centre(), task.guide.belief});
    }
    std::vector<wall::Found> found = searcher.walls(tasks, seeds);
    for (std::size_t i = 0; i < tasks.size(); ++i) tasks[i].start = found[tasks.size() + i].walls;
    const std::vector<wall::Found> rivals = searcher.walls(tasks);
    found.resize(tasks.size());
    for (std::size_t i = 0; i < tasks.size(); ++i) {
        const auto price = [&](const wall::Found& one) {
            return one.guidedCost + rivalOvalPrice * one.walls.outer.ovalness() +
                   strayPrice *
                       distanceMm(one.walls.centre(), seeds[i].seed, seeds[i].slice.spacing);
        };
        if (price(rivals[i]) < price(found[i])) found[i] = rivals[i];
    }
    return found;
}

/// A cavity that outgrows both the first phase's and the expected one has swallowed its wall.
bool swallowsWall(const LeftSearch& search, const wall::Walls& found) {
    return search.firstPhase != nullptr && search.guide.outerPull > 0 &&
           found.inner.radiusMm() > std::max(search.firstPhase->inner.radiusMm(),
                                             search.guide.expected.inner.radiusMm()) +
                                        outgrownMm;
}

}  // namespace

void searchLeft(const Heart& heart, std::span<const LeftSearch> searches, bool alsoAfresh,
                wall::Searcher& searcher) {
    std::vector<Image<float>> beliefs(searches.size());
    std::vector<wall::WallTask> tasks;
    tasks.reserve(searches.size());
    for (const auto& [at, model, guide, firstPhase] : searches) {
        if (model == nullptr || model->corrected) continue;
        Image<float>& belief = beliefs[tasks.size()];
        belief = phasefield::beliefOf(hintsOn(heart.request(), at).cavity);
        tasks.push_back({heart.image(at), model->left.value_or(guide.expected), guide});
        tasks.back().guide.belief = belief;
        if (firstPhase != nullptr)
            tasks.back().guide.leastContrast = keptContrast * firstPhase->levels.contrast();
    }
    const std::vector<wall::Found> found =
        alsoAfresh ? withRivals(std::move(tasks), searcher) : searcher.walls(std::move(tasks));
    auto next = found.begin();
    for (const LeftSearch& search : searches) {
        if (search.model == nullptr || search.model->corrected) continue;
        FrameModel& model = *search.model;
        model.left = swallowsWall(search, next->walls) ? search.guide.expected : next->walls;
        model.cost = next++->cost;
    }
}

const wall::Walls* wallsAt(const Heart& heart, int slice, int phase) {
    if (!heart.hasSlice(slice)) return nullptr;
    const FrameModel& model = heart[{slice, heart.wrapped(phase)}];
    return model.left && model.inside ? &*model.left : nullptr;
}

wall::Walls narrowed(const Heart& heart, const wall::Walls& last, const wall::Walls* before) {
    const float least = leastTaper * static_cast<float>(heart.spacing().z);
    const float trend = before != nullptr ? before->outer.radiusMm() - last.outer.radiusMm() : 0;
    const float narrowing = std::clamp(trend, least, 6 * least);
    return {last.inner.grown(-narrowing), last.outer.grown(-narrowing), last.levels, last.shading};
}

}  // namespace myofield::analysis
