#include "core/heart/analysis/untrained/weak_walls.hpp"

#include <algorithm>

#include "core/base/contours.hpp"
#include "core/base/masks.hpp"
#include "core/compute/parallel.hpp"
#include "core/methods/phasefield/forcing.hpp"
#include "core/methods/shape/fit.hpp"

namespace myofield::analysis {
namespace {

constexpr float weakClarity = 0.7F;  // of the middle slice's
constexpr float roughBlood = 0.2F;
constexpr float fitShare = 0.5F;
constexpr std::size_t leastPixels = 12;

struct WeakFrame {
    FrameIndex at;
    Region region;
    std::optional<shape::Problem> problem;
};

void pose(const Heart& heart, WeakFrame& frame) {
    const wall::Slice image = heart.image(frame.at);
    const wall::Walls& walls = *heart[frame.at].left;
    const Region region = frame.region = phasefield::regionAround(
        walls.outer.contour(image.spacing), image.pixels.columns, image.pixels.rows);
    const Image<float> pixels = crop(image.pixels, region);
    const wall::Ring midWall = between(walls.inner, walls.outer, 0.5F);
    Mask rough = threshold(phasefield::driveTo(midWall, region, image.spacing), 0);
    for (std::size_t i = 0; i < rough.size(); ++i) {
        if (walls.levels.scaled(pixels[i]) < roughBlood) rough[i] = 0;
    }
    if (countInside(rough) < leastPixels) return;
    frame.problem = shape::problemOfMask(withHolesFilled(rough), image.spacing);
    frame.problem->bounds = {.shift = 0.3, .size = 1.3, .stretch = 1.3};
}

void adopt(Heart& heart, const WeakFrame& frame, const shape::Fit& fit,
           const shape::ModelSet& models) {
    const Region region = frame.region;
    const Image<float> depth =
        models.place(fit.weights, fit.pose, region.columns, region.rows, heart.spacing());
    const std::vector<Contour> outlines = traceContours(depth, 0);
    if (outlines.size() != 1) return;
    wall::Walls& walls = *heart[frame.at].left;
    const ImagePoint centre{walls.centre().x - region.x, walls.centre().y - region.y};
    const wall::Ring fitted = wall::Ring::of(outlines.front(), centre, heart.spacing());
    for (int ray = 0; ray < wall::rays; ++ray) {
        float& radius = walls.inner.radii[ray];
        radius = std::min(std::lerp(radius, fitted.radii[ray], fitShare), walls.outer.radii[ray]);
    }
}

}  // namespace

void supportWeakWalls(Heart& heart, const Backend& backend, RunControl& control) {
    std::vector<WeakFrame> weak;
    for (int index = 0; index < heart.frames(); ++index) {
        const FrameIndex at = heart.frameAt(index);
        const FrameModel& model = heart[at];
        if (model.left && model.inside && !model.corrected &&
            model.cost > weakClarity * heart[{heart.middleSlice, at.phase}].cost) {
            weak.push_back({at});
        }
    }
    parallelFor(static_cast<int>(weak.size()), backend.threads(),
                [&](int i) { pose(heart, weak[i]); });
    std::erase_if(weak, [](const WeakFrame& frame) { return !frame.problem; });
    if (weak.empty()) return;

    std::vector<shape::Problem> problems;
    problems.reserve(weak.size());
    for (WeakFrame& frame : weak) problems.push_back(std::move(*frame.problem));
    const shape::ModelSet& models = shape::ModelSet::generated(shape::Structure::LvCavity);
    const shape::Fitted fitted =
        fit(problems, models, {.starts = 1, .maxSteps = 60}, backend, control);
    if (control.cancelled()) return;
    parallelFor(static_cast<int>(weak.size()), backend.threads(),
                [&](int i) { adopt(heart, weak[i], fitted.fits[i], models); });
}

}  // namespace myofield::analysis
