#include "core/analysis/extent.hpp"

#include <algorithm>

#include "core/compute/parallel.hpp"

namespace myofield::analysis {
namespace {

constexpr float muscleContrast = 0.6F;
constexpr float leastWallShare = 0.7F;
constexpr float faintestApex = 0.2F;

bool isVentricle(const Heart& heart, FrameIndex at) {
    const FrameModel& model = heart[at];
    if (model.corrected || !model.left) return model.left.has_value();
    const auto& middle = heart[{heart.middleSlice, at.phase}].left;
    if (!middle) return true;
    if ((at.slice - heart.middleSlice) * heart.towardsApex < 0) {
        return wallShare(heart.image(at), *model.left) > leastWallShare;
    }
    const wall::Levels& own = model.left->levels;
    return own.blood - own.muscle > faintestApex * (middle->levels.blood - middle->levels.muscle);
}

}  // namespace

float wallShare(const wall::Slice& image, const wall::Walls& walls) {
    const wall::PerRay contrast = wallContrast(image, walls);
    const auto count = std::count_if(contrast.begin(), contrast.end(),
                                     [](float value) { return value > muscleContrast; });
    return static_cast<float>(count) / wall::rays;
}

void decideLeftExtent(Heart& heart, int threads) {
    parallelFor(heart.phases(), threads, [&](int phase) {
        for (const int step : {-1, 1}) {
            bool inside = true;
            for (int slice = heart.middleSlice + step; heart.hasSlice(slice); slice += step) {
                inside = inside && isVentricle(heart, {slice, phase});
                if (!heart[{slice, phase}].corrected) heart[{slice, phase}].inside = inside;
            }
        }
    });
}

void decideRightExtent(Heart& heart) {
    for (int index = 0; index < heart.frames(); ++index) {
        FrameModel& model = heart[heart.frameAt(index)];
        if (!model.inside && !model.corrected) model.right.reset();
    }
}

}  // namespace myofield::analysis
