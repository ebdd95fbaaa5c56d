#include "core/methods/wall/searcher.hpp"

#include "core/methods/wall/steps/wall_grid.hpp"

namespace myofield::wall {
namespace {

// The first levels depend on how far the heart reaches, so a small one and a large one are tried.
constexpr std::array reachesMm{16.0F, 40.0F};
constexpr float offCentrePrice = 0.5F;
constexpr float ovalPrice = 2.0F;

WallTask guessOf(const SeedTask& task, float reachMm) {
    return {task.slice,
            {Ring::circle(task.seed, reachMm / 2),
             Ring::circle(task.seed, reachMm / 2 + usualThicknessMm)},
            {.belief = task.belief},
            reachMm};
}

Found bestGuess(const SeedTask& task, std::span<Found> guesses) {
    Found best{.guidedCost = HUGE_VALF};
    for (Found& found : guesses) {
        const Ring& cavity = found.walls.inner;
        found.guidedCost = found.cost + ovalPrice * found.walls.outer.ovalness() +
                           offCentrePrice * (1 - cavity.depthOf(task.seed, task.slice.spacing) /
                                                     cavity.radiusMm());
        if (!(found.guidedCost >= best.guidedCost)) best = found;
    }
    return best;
}

}  // namespace

Searcher::Searcher(const Backend& backend)
    : kernels_(backend.kernels<Kernels>()), threads_(backend.threads()) {
    if (kernels_->width() == 0) kernels_ = Kernels::cpu(threads_);
}

Searcher::Searcher(const Backend& backend, const Volume<float>& cine) : Searcher(backend) {
    kernels_->expectImages({cine.data(), cine.size()}, threads_);
}

std::vector<Found> Searcher::walls(std::vector<WallTask> follow, std::span<const SeedTask> find) {
    const std::size_t followed = follow.size();
    follow.reserve(followed + reachesMm.size() * find.size());
    for (const SeedTask& task : find) {
        for (const float reach : reachesMm) follow.push_back(guessOf(task, reach));
    }
    std::vector<Found> found = kernels_->walls(follow);
    for (std::size_t i = 0; i < find.size(); ++i) {
        found[followed + i] = bestGuess(
            find[i], std::span(found).subspan(followed + i * reachesMm.size(), reachesMm.size()));
    }
    found.resize(followed + find.size());
    return found;
}

std::vector<std::optional<Ring>> Searcher::crescents(std::span<const CrescentTask> tasks) {
    return kernels_->crescents(tasks);
}

Found findWalls(const Slice& slice, ImagePoint seed, ImageView<const float> belief) {
    const SeedTask task{slice, seed, belief};
    return Searcher(Backend::cpu(1)).walls({}, {&task, 1}).front();
}

}  // namespace myofield::wall
