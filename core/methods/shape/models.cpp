#include "core/methods/shape/models.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/compute/parallel.hpp"

namespace myofield::shape {
namespace {

template <Structure structure>
const ModelSet& cachedModels(int threads) {
    static const ModelSet models(generatedLibrary(structure), threads);
    return models;
}

/// The inverse of a pose: from a slice's pixels to the models' grid.
class GridOfPose {
public:
    GridOfPose(const Pose& pose, Spacing spacing, double gridPixel) : centre_(pose.centre) {
        const double cosine = std::cos(pose.angle) / gridPixel;
        const double sine = std::sin(pose.angle) / gridPixel;
        perColumn_ = {cosine * spacing.x / pose.radiusXMm, -sine * spacing.x / pose.radiusYMm};
        perRow_ = {sine * spacing.y / pose.radiusXMm, cosine * spacing.y / pose.radiusYMm};
    }

    float sample(ImageView<const float> map, double x, double y) const {
        constexpr double middle = (ModelSet::side - 1) / 2.0;
        const ImagePoint offset{x - centre_.x, y - centre_.y};
        return sampleLinear(
            map, static_cast<float>(middle + perColumn_.x * offset.x + perRow_.x * offset.y),
            static_cast<float>(middle + perColumn_.y * offset.x + perRow_.y * offset.y));
    }

private:
    ImagePoint centre_;
    ImagePoint perColumn_;
    ImagePoint perRow_;
};

Build buildOf(const Library& library, const std::vector<Image<float>>& maps) {
    double depth = 0;
    double reach = 0;
    for (int i = 0; i < library.size(); ++i) {
        depth +=
            maps[i](ModelSet::side / 2, ModelSet::side / 2) / static_cast<double>(library.size());
        reach += library.shapes()[i].reach() / library.size();
    }
    if (depth > 0.6 * reach) return Build::Round;
    const bool ring = library.shapes().front().holes() == 1 && depth < -0.3 * reach;
    return ring ? Build::Hollow : Build::Irregular;
}

}  // namespace

ModelSet::ModelSet(const Library& library, int threads) {
    constexpr double margin = 0.25;  // room for the band outside the outline
    if (library.empty()) fail("the shape library is empty");
    for (const Shape& shape : library.shapes()) {
        halfWidth_ = std::max(halfWidth_, shape.reach() + margin);
    }
    maps_.resize(library.size());
    parallelFor(size(), threads,
                [&](int i) { maps_[i] = distanceMap(library.shapes()[i], side, halfWidth_); });
    build_ = buildOf(library, maps_);
}

const ModelSet& ModelSet::generated(Structure structure, int threads) {
    if (structure == Structure::LvCavity) return cachedModels<Structure::LvCavity>(threads);
    if (structure == Structure::Myocardium) return cachedModels<Structure::Myocardium>(threads);
    return cachedModels<Structure::RvCavity>(threads);
}

Image<float> ModelSet::place(const std::vector<double>& weights, const Pose& pose, int columns,
                             int rows, Spacing spacing) const {
    if (weights.size() != maps_.size()) {
        fail(weights.size(), " weights do not match a library of ", size(), " shapes");
    }
    const double radiusMm = std::sqrt(pose.radiusXMm * pose.radiusYMm);
    Image<float> blend(side, side);
    for (int model = 0; model < size(); ++model) {
        const auto weight = static_cast<float>(weights[model] * radiusMm);
        for (std::size_t i = 0; i < blend.size(); ++i) blend[i] += weight * maps_[model][i];
    }
    const GridOfPose grid(pose, spacing, pixel());
    // No shape reaches beyond this, so farther pixels share one value.
    const double reachMm = halfWidth_ * std::max(pose.radiusXMm, pose.radiusYMm);
    const auto bound = [](double place, int count) {
        return static_cast<int>(std::clamp(place, 0.0, 1.0 * count));
    };
    const int left = bound(pose.centre.x - reachMm / spacing.x, columns);
    const int right = bound(pose.centre.x + reachMm / spacing.x + 1, columns);
    const int bottom = bound(pose.centre.y + reachMm / spacing.y + 1, rows);
    Image<float> placed(columns, rows, static_cast<float>(-reachMm));
    for (int y = bound(pose.centre.y - reachMm / spacing.y, rows); y < bottom; ++y) {
        for (int x = left; x < right; ++x) placed(x, y) = grid.sample(blend, x, y);
    }
    return placed;
}

bool ModelSet::holds(const std::vector<double>& weights, const Pose& pose, ImagePoint point,
                     Spacing spacing) const {
    const GridOfPose grid(pose, spacing, pixel());
    double distance = 0;
    for (int model = 0; model < size(); ++model) {
        distance += weights.at(model) * grid.sample(maps_[model], point.x, point.y);
    }
    return distance > 0;
}

}  // namespace myofield::shape
