#pragma once

#include <span>

#include "core/compute/backend.hpp"
#include "core/compute/run_control.hpp"
#include "core/heart/longaxis/tracks.hpp"

namespace myofield::longaxis {

/// Names the long-axis views among `cines`, and follows their contours and hinges through the
/// heartbeat. It starts from where the short-axis `labels` cut them; `edPhase` is of those labels.
/// What cannot be followed gets a doubt, and nothing is thrown. A cancelled run finds no views.
Tracks track(std::span<const std::shared_ptr<const Stack>> cines, const Geometry& geometry,
             const LabelVolume& labels, int edPhase, const Backend& backend, RunControl& control);

}  // namespace myofield::longaxis
