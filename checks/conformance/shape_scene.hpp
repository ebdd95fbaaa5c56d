#pragma once

#include "core/base/masks.hpp"
#include "core/methods/segment/segmentation.hpp"
#include "core/methods/shape/method.hpp"

// A known shape under noise and occlusion, for checks, tests and benchmarks.
namespace myofield::conformance {

struct ShapeScene {
    SegmentationRequest request;  ///< one slice with one seed
    Mask truth;                   ///< the whole shape, with its hidden part
};

enum class Occluder { Edge, Wedge, Bar };

struct SceneSettings {
    int side = 512;
    double hiddenShare = 0.3;  ///< of the shape's area
    Occluder occluder = Occluder::Edge;
    float noise = 0.3F;  ///< its sigma, over the shape's contrast
};

/// A random blend of the models in a random pose, crossed by three background lines. The seed is a
/// random point well within the part that shows.
ShapeScene shapeScene(const shape::ModelSet& models, int seed, const SceneSettings& settings = {});

SegmentationResult fitScene(const ShapeScene& scene, const shape::MethodOptions& options,
                            const Backend& backend);

inline double diceOf(const SegmentationResult& result, const ShapeScene& scene) {
    return dice(threshold(result.frame.field), scene.truth);
}

}  // namespace myofield::conformance
