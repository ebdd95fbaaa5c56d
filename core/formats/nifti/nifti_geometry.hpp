#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/geometry.hpp"

// Between Geometry, which is LPS, and a NIfTI header, which is RAS.
namespace myofield::io {

Geometry fromNiftiGeometry(const NiftiGeometry& header, int slices,
                           std::vector<std::string>& warnings);

/// A NIfTI input's own header, or else a new one. Its sform runs from the first slice to the last,
/// shear included; its qform, which cannot shear, runs along the normal.
NiftiGeometry toNiftiGeometry(const Geometry& geometry, double phaseStepMs);

/// Fills in whichever of the qform and the sform is unset from the other.
NiftiGeometry withBothForms(NiftiGeometry header);

/// The time between phases that the header states, or 0.
double statedPhaseStepMs(const NiftiGeometry& header);

/// An affine cannot hold uneven gaps, so a comment in the header lists the slices' positions.
/// It is empty for even slices.
std::string slicePositionsComment(const Geometry& geometry);
/// Does nothing unless `comment` is such a list, and fits the geometry.
void applySlicePositions(std::string_view comment, Geometry& geometry);

}  // namespace myofield::io
