#include "core/shape/models.hpp"

#include <algorithm>

#include "core/base/error.hpp"

namespace myofield::shape {
namespace {

template <Structure structure>
const ModelSet& cachedModels() {
    static const ModelSet models(generatedLibrary(structure));
    return models;
}

}  // namespace

ModelSet::ModelSet(const Library& library) {
    constexpr double margin = 0.25;  // room for the band outside the outline
    if (library.empty()) fail("the shape library is empty");
    for (const Shape& shape : library.shapes()) {
        halfWidth_ = std::max(halfWidth_, shape.reach() + margin);
    }
    maps_.reserve(library.size());
    for (const Shape& shape : library.shapes())
        maps_.push_back(distanceMap(shape, side, halfWidth_));
}

const ModelSet& ModelSet::generated(Structure structure) {
    if (structure == Structure::LvCavity) return cachedModels<Structure::LvCavity>();
    if (structure == Structure::Myocardium) return cachedModels<Structure::Myocardium>();
    return cachedModels<Structure::RvCavity>();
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
    const double cosine = std::cos(pose.angle);
    const double sine = std::sin(pose.angle);
    const double perMmX = 1 / (pose.radiusXMm * pixel());
    const double perMmY = 1 / (pose.radiusYMm * pixel());
    constexpr double middle = (side - 1) / 2.0;
    Image<float> placed(columns, rows);
    for (int y = 0; y < rows; ++y) {
        for (int x = 0; x < columns; ++x) {
            const double dx = (x - pose.centre.x) * spacing.x;
            const double dy = (y - pose.centre.y) * spacing.y;
            placed(x, y) =
                sampleLinear(blend, static_cast<float>(middle + perMmX * (cosine * dx + sine * dy)),
                             static_cast<float>(middle + perMmY * (cosine * dy - sine * dx)));
        }
    }
    return placed;
}

}  // namespace myofield::shape
