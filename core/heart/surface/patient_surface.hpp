#pragma once

#include "core/base/geometry.hpp"
#include "core/heart/surface/mesh.hpp"

namespace myofield::surface {

/// The smooth surface of one label in one phase, with vertices in patient space (LPS, mm). Every
/// edge has exactly two triangles. Thick slices are joined by interpolating their outlines, and the
/// outermost stand for half a step beyond their plane, as they do in a volume.
Mesh patientSurface(const LabelVolume& labels, int phase, std::uint8_t label,
                    const Geometry& geometry);

}  // namespace myofield::surface
