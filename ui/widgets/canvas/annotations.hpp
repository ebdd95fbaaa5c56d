#pragma once

#include <optional>

#include "ui/model/session.hpp"
#include "ui/widgets/canvas/scene.hpp"

namespace myofield::ui {

/// Where a direction points in the patient, as in "A" or "LP".
QString orientationLetters(Vector3 direction);
/// The pixel under the mouse, with its value; empty outside the image.
QString pixelReadout(const Stack& stack, int slice, int phase, ImagePoint point);

/// The corner texts, the orientation letters, the scale bar and the next step.
void paintAnnotations(const Scene& scene, const Session& session, std::optional<ImagePoint> mouse);

}  // namespace myofield::ui
