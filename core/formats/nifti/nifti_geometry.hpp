#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/geometry.hpp"
#include "core/base/volume.hpp"

// Between Geometry, which is LPS, and a NIfTI header, which is RAS.
namespace myofield::io {

/// For an array of that size in the file. Unless `sliceAxis` is given, the voxels' shape says which
/// axis runs across the slices.
Geometry fromNiftiGeometry(NiftiGeometry header, const Extent& stored, std::optional<int> sliceAxis,
                           std::vector<std::string>& warnings);

/// A NIfTI input's own header, or else a new one. Its sform runs from the first slice to the last,
/// shear included; its qform, which cannot shear, runs along the normal.
NiftiGeometry toNiftiGeometry(const Geometry& geometry, double phaseStepMs);

/// Fills in whichever of the qform and the sform is unset from the other.
NiftiGeometry withBothForms(NiftiGeometry header);

/// The time between phases that the header states, or 0 if pixdim[4] may be something else.
double statedPhaseStepMs(const NiftiGeometry& header, const std::string& description, int phases);
/// The description of a file that Myofield writes, which says whether its pixdim[4] is that time.
std::string phaseStepNote(bool known);

/// An affine cannot hold uneven gaps, so a comment in the header lists the slices' positions.
/// It is empty for even slices.
std::string slicePositionsComment(const Geometry& geometry);
/// Does nothing unless `comment` is such a list, and fits the geometry.
void applySlicePositions(std::string_view comment, Geometry& geometry);

}  // namespace myofield::io
