#include "checks/conformance/conformance.hpp"
#include "core/base/masks.hpp"
#include "core/methods/wall/searcher.hpp"

namespace myofield::conformance {
namespace {

constexpr Spacing wallSpacing{1.25, 1.6};
constexpr ImagePoint leftCentre{50.3, 26.6};
constexpr ImagePoint rightCentre{27, 26};
constexpr float cavityMm = 19;
constexpr float wallMm = 28;
constexpr float poolMm = 22;

/// Round ventricles in fat, with a little noise.
Image<float> roundHeart(unsigned seed) {
    Image<float> image = randomImage(83, 53, seed, -0.02F, 0.02F);
    for (int y = 0; y < image.rows(); ++y) {
        for (int x = 0; x < image.columns(); ++x) {
            const auto inside = [&](ImagePoint centre, double mm) {
                const double depth = mm - distanceMm(centre, {1.0 * x, 1.0 * y}, wallSpacing);
                return std::clamp(0.5 + depth / 2, 0.0, 1.0);
            };
            const double heart =
                std::max(inside(leftCentre, wallMm), inside(rightCentre, poolMm + 4));
            const double blood = inside(leftCentre, cavityMm) +
                                 inside(rightCentre, poolMm) * (1 - inside(leftCentre, wallMm));
            image(x, y) += static_cast<float>(0.7 - 0.5 * heart + 0.8 * blood);
        }
    }
    return image;
}

wall::CrescentGuide poolGuide() {
    return {.expected = wall::Ring::circle({22, 26}, 8), .side = wall::rays / 2.0F};
}

void expectSame(const wall::Ring& ring, const wall::Ring& wanted, const std::string& what) {
    expect(ring.centre == wanted.centre, what, " has another centre");
    expectAllNear(ring.radii, wanted.radii, 0, what);
}

const Add roundVentricles(
    {"wall-search/finds-round-ventricles", [](const Backend& backend) {
         const Image<float> image = roundHeart(1);
         const wall::SeedTask seed{{image, wallSpacing}, {46, 29}};
         wall::Searcher searcher(backend);
         const wall::Walls left = searcher.walls({}, {&seed, 1}).front().walls;
         expectAtMost(distanceMm(left.centre(), leftCentre, wallSpacing), 0.3,
                      "the centre's error");
         expectNear(left.inner.radiusMm(), cavityMm, 0.3, "the inner radius");
         expectNear(left.outer.radiusMm(), wallMm, 1, "the outer radius");

         const wall::CrescentTask task{seed.slice, left, poolGuide()};
         const std::optional<wall::Ring> right = searcher.crescents({&task, 1}).front();
         expect(right.has_value(), "no RV was found");
         expectNear(
             crescentAreaMm2(*right, left.outer, wallSpacing),
             crescentAreaMm2(wall::Ring::circle(rightCentre, poolMm + 1), left.outer, wallSpacing),
             120, "the RV's area");
     }});

const Add sameBorders(
    {"wall-search/equals-one-thread-to-the-bit", [](const Backend& backend) {
         // The first two are read from the resident cine, and the others are sent with their task.
         Volume<float> cine({83, 53, 2});
         cine.setFrame(0, 0, roundHeart(2));
         cine.setFrame(1, 0, randomImage(83, 53, 3));
         const Image<float> heart = roundHeart(4);
         const Image<float> belief = randomImage(83, 53, 5, -0.1F, 0.1F);
         const Image<float> blank(1, 1);
         const std::vector<wall::SeedTask> seeds{{{cine.frame(0), wallSpacing, 58, 12}, {48, 25}},
                                                 {{cine.frame(1), wallSpacing}, {2, 50}},
                                                 {{heart, wallSpacing}, {52, 28}, belief},
                                                 {{blank, wallSpacing}, {0, 0}}};
         wall::Searcher searcher(backend, cine);
         wall::Searcher alone(Backend::cpu(1));
         const wall::Walls start = findWalls(seeds[2].slice, leftCentre).walls;
         const std::vector<wall::WallTask> follow{
             {seeds[2].slice,
              start,
              {start.about({52, 25}, wallSpacing), 0.04F, 0.08F, 0.02F, 0.7F, {}, 0.9F}}};
         const std::vector<wall::Found> found = searcher.walls(follow, seeds);
         const std::vector<wall::Found> wanted = alone.walls(follow, seeds);
         for (std::size_t i = 0; i < wanted.size(); ++i) {
             const std::string what = concat(" of task ", i);
             expectSame(found[i].walls.inner, wanted[i].walls.inner, "the inner border" + what);
             expectSame(found[i].walls.outer, wanted[i].walls.outer, "the outer border" + what);
             expectAllNear(found[i].walls.shading, wanted[i].walls.shading, 0,
                           "the shading" + what);
             expectNear(found[i].cost, wanted[i].cost, 0, "the cost" + what);
             expectNear(found[i].guidedCost, wanted[i].guidedCost, 0, "the guided cost" + what);
         }

         std::vector<wall::CrescentTask> tasks;
         for (std::size_t i = 0; i < seeds.size(); ++i) {
             tasks.push_back({seeds[i].slice, wanted[i + 1].walls, poolGuide()});
             tasks.back().guide.belief = seeds[i].belief;
             tasks.back().guide.growPull = 0.01F * static_cast<float>(i);
         }
         const auto outlines = searcher.crescents(tasks);
         const auto wantedOutlines = alone.crescents(tasks);
         expect(wantedOutlines.front() && !wantedOutlines.back(), "only a heart has an RV");
         for (std::size_t i = 0; i < tasks.size(); ++i) {
             const std::string what = concat("the RV of task ", i);
             expect(outlines[i].has_value() == wantedOutlines[i].has_value(), what,
                    " comes and goes");
             if (outlines[i]) expectSame(*outlines[i], *wantedOutlines[i], what);
         }
     }});

}  // namespace
}  // namespace myofield::conformance
