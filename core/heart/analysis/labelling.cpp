#include "core/heart/analysis/labelling.hpp"

#include <algorithm>

#include "core/base/contours.hpp"
#include "core/base/masks.hpp"
#include "core/base/vectorised.hpp"
#include "core/compute/parallel.hpp"
#include "core/methods/phasefield/forcing.hpp"
#include "core/methods/wall/crescent_search.hpp"

namespace myofield::analysis {
namespace {

constexpr float bloodAbove = 0.59F;
constexpr float bloodRamp = 0.25F;

const wall::Ring* borderOf(const FrameModel& model, Label label) {
    if (label == RvCavity) return model.right ? &*model.right : nullptr;
    if (!model.left || !model.inside) return nullptr;
    return label == LvCavity ? &model.left->inner : &model.left->outer;
}

/// "Not myocardium" means cavity in the wall's inner half, and outside in its outer half.
void splitMuscleStrokes(FrameHints& hints, const wall::Walls& walls, Spacing spacing) {
    const Mask& stroke = hints.muscle.keepOut;
    for (int y = 0; y < stroke.rows(); ++y) {
        for (int x = 0; x < stroke.columns(); ++x) {
            if (stroke(x, y) == 0) continue;
            const ImagePoint point{static_cast<double>(x), static_cast<double>(y)};
            const bool inner =
                walls.inner.depthOf(point, spacing) + walls.outer.depthOf(point, spacing) > 0;
            if (inner && !hints.cavity.keepOut.empty() && hints.cavity.keepOut(x, y) != 0) continue;
            Mask& mask = inner ? hints.cavity.grow : hints.wall.keepOut;
            if (mask.empty()) mask = Mask(stroke.columns(), stroke.rows());
            mask(x, y) = 1;
        }
    }
}

/// Without trabeculae, what is dark within the RV's outline is not cavity.
void keepToBlood(Image<float>& drive, const Image<float>& pixels, const wall::FreeWall& freeWall) {
    vectorised([&, levels = freeWall.levels, clean = freeWall.clean] {
        for (std::size_t i = 0; i < drive.size(); ++i) {
            const float own = drive[i];
            const float bright = (levels.scaled(pixels[i]) - bloodAbove) / bloodRamp;
            drive[i] = own + clean * (std::min(std::max(bright, -1.0F), own) - own);
        }
    });
}

wall::FreeWall freeWallAt(const Heart& heart, FrameIndex at) {
    const FrameModel& model = heart[at];
    return model.left && model.right ? examineFreeWall(heart.image(at), *model.left, *model.right)
                                     : wall::FreeWall();
}

Layer layerOf(const Heart& heart, FrameIndex at, Label label, SliceHints hints) {
    const wall::Slice image = heart.image(at);
    const wall::Ring* border = borderOf(heart[at], label);
    Contour covered = border != nullptr ? border->contour(image.spacing) : Contour();
    if (!hints.grow.empty()) {
        for (const Contour& stroke : traceContours(toField(hints.grow))) {
            covered.insert(covered.end(), stroke.begin(), stroke.end());
        }
    }
    if (covered.empty()) return {};
    const Region region =
        phasefield::regionAround(covered, image.pixels.columns, image.pixels.rows);
    Image<float> drive = border != nullptr ? phasefield::driveTo(*border, region, image.spacing)
                                           : Image<float>(region.columns, region.rows, -1);
    if (label == RvCavity && border != nullptr && heart[at].left) {
        wall::FreeWall freeWall = freeWallAt(heart, at);
        // Trabeculae do not come and go: an edge that is smooth in the first phase is rough in
        // another only because the outline has strayed from it.
        if (freeWall.clean < 1 && at.phase != 0)
            freeWall.clean = std::max(freeWall.clean, freeWallAt(heart, {at.slice, 0}).clean);
        if (freeWall.clean > 0) keepToBlood(drive, crop(image.pixels, region), freeWall);
    }
    return {region, std::move(drive), std::move(hints), image.spacing};
}

/// Puts back what is corrected in that frame.
void keepCorrected(const Heart& heart, FrameIndex at, LabelView labels) {
    const FrameModel& model = heart[at];
    if (!model.corrected && !model.rightCorrected) return;
    Mask kept(heart.request().labels.frame(at.slice, at.phase));
    if (model.corrected != model.rightCorrected) {
        const Structure structure = model.corrected ? Structure::Lv : Structure::Rv;
        kept = withStructure(labels, structure, kept, structure);
    }
    std::ranges::copy(kept, labels.begin());
}

}  // namespace

Summary labelFrames(const Heart& heart, std::span<const FrameIndex> frames,
                    std::span<const LabelView> into, const Backend& backend, RunControl& control) {
    const int count = static_cast<int>(frames.size());
    std::vector<Layers> parts(count);
    parallelFor(count, backend.threads(), [&](int i) {
        const FrameModel& model = heart[frames[i]];
        if (model.corrected && model.rightCorrected) return;
        FrameHints hints = hintsOn(heart.request(), frames[i]);
        if (model.left) splitMuscleStrokes(hints, *model.left, heart.spacing());
        parts[i] = {layerOf(heart, frames[i], RvCavity, std::move(hints.right)),
                    layerOf(heart, frames[i], LvMyocardium, std::move(hints.wall)),
                    layerOf(heart, frames[i], LvCavity, std::move(hints.cavity))};
    });
    Summary summary = settle(std::move(parts), into, heart.spacing(), backend, control);
    parallelFor(count, backend.threads(), [&](int i) { keepCorrected(heart, frames[i], into[i]); });
    return summary;
}

LabelVolume sketchLabels(const Heart& heart, int threads) {
    LabelVolume labels(heart.request().stack->pixels.extent());
    parallelFor(heart.frames(), threads, [&](int index) {
        const FrameIndex at = heart.frameAt(index);
        for (const Label label : layers) {
            if (const wall::Ring* border = borderOf(heart[at], label)) {
                fillPolygon(border->contour(heart.spacing()), label,
                            labels.frame(at.slice, at.phase));
            }
        }
        keepCorrected(heart, at, labels.frame(at.slice, at.phase));
    });
    return labels;
}

}  // namespace myofield::analysis
