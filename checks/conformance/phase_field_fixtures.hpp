#pragma once

#include "core/methods/phasefield/evolution.hpp"

// Problems with known answers, for every form of the phase field. Lengths are in pixels.
namespace myofield::conformance {

phasefield::Evolved evolveAlone(const phasefield::Problem& problem,
                                const phasefield::Evolution& evolution, const Backend& backend);

/// A front that grows from the middle of the image and rests near a circle of that radius.
phasefield::Problem cavityProblem(int columns, int rows, double radius);

/// Of the circle with the same area as the field's contour.
double contourRadius(const Image<float>& field);

/// Expects a circle under curvature alone to follow r^2 = r0^2 - 2 t.
void expectShrinkingCircle(phasefield::Form form, const Backend& backend);

}  // namespace myofield::conformance
