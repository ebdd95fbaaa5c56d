#include "checks/bench/bench.hpp"
#include "core/base/masks.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/methods/wall/searcher.hpp"

namespace myofield::bench {
namespace {

/// Searches every frame of the phantom that has an LV: its walls from a point in the cavity, and
/// then the RV beside them.
void timeWallSearch(const Run& run, int side) {
    const study::Phantom phantom = study::makePhantom({.size = side});
    const Volume<float>& cine = phantom.stack->pixels;
    const Spacing spacing = phantom.stack->geometry.spacing;
    std::vector<wall::SeedTask> seeds;
    for (int phase = 0; phase < cine.phases(); ++phase) {
        for (int slice = 0; slice < cine.slices(); ++slice) {
            const auto seed = centroid(maskOfLabel(phantom.labels.frame(slice, phase), LvCavity));
            if (seed) seeds.push_back({{cine.frame(slice, phase), spacing}, *seed});
        }
    }
    const float rightSide = wall::rayThrough(phantom.lvSeed, phantom.rvSeed, spacing);
    const auto searchAll = [&](wall::Searcher& searcher) {
        const std::vector<wall::Found> left = searcher.walls({}, seeds);
        std::vector<wall::CrescentTask> tasks;
        tasks.reserve(seeds.size());
        for (std::size_t i = 0; i < seeds.size(); ++i) {
            tasks.push_back(
                {seeds[i].slice,
                 left[i].walls,
                 {.expected = wall::Ring::circle(phantom.rvSeed, 8), .side = rightSide}});
        }
        searcher.crescents(tasks);
    };
    const std::string size = toText(cine.extent());
    const Json frames = Json::object({{"frames", seeds.size()}});
    run.record("every frame", size, run.time([&] {
        wall::Searcher searcher(run.backend(), cine);
        searchAll(searcher);
    }),
               frames);
    wall::Searcher searcher(run.backend(), cine);
    run.record("cine resident", size, run.time([&] { searchAll(searcher); }), frames);
}

const Add wallSearchBenchmark({
    .name = "wall-search",
    .help = "Both ventricles in every frame of the 12 x 20 phantom, each from a point alone",
    .run =
        [](const Run& run) {
            for (const int side : run.sizes({256})) timeWallSearch(run, side);
        },
    .inSuite = true,
});

}  // namespace
}  // namespace myofield::bench
