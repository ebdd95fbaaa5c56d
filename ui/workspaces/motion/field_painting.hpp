#pragma once

#include "core/methods/motion/field.hpp"
#include "ui/widgets/canvas/scene.hpp"

// A field lies on the reference phase. These draw it where the tissue is in the scene's phase, so
// that it moves with the cine.
namespace myofield::ui {

/// From where the tissue was to where it is.
void paintArrows(const Scene& scene, const motion::Field& field);
void paintWarpedGrid(const Scene& scene, const motion::Field& field);
void paintMagnitude(const Scene& scene, const motion::Field& field);
void paintJacobian(const Scene& scene, const motion::Field& field);
/// `doubts` is a motion::doubtMap.
void paintDoubts(const Scene& scene, const motion::Field& field, const Mask& doubts);
/// The outlines of the reference phase's labels.
void paintCarriedLabels(const Scene& scene, const motion::Field& field, MaskView labels);

/// Greys the part of the reference phase's wall that gives no strain.
void paintLeftOut(const Scene& scene, const motion::Field& field, MaskView wall);

}  // namespace myofield::ui
