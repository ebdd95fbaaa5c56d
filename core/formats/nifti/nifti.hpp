#pragma once

#include <string>

#include "core/base/stack.hpp"

// Single-file NIfTI, plain or gzipped. Every Error names the file. Slices that a file holds on its
// first or second axis are third in memory, and are written back where they were.
namespace myofield::io {

/// By its contents or its name.
bool isNifti(const std::string& path);

/// NIfTI-1 or NIfTI-2 of any real datatype, after scl_slope, with lengths in millimetres.
/// A file that goes with an image takes that image's `sliceAxis`; otherwise it is worked out.
Stack readNifti(const std::string& path, std::optional<int> sliceAxis = {});
/// The same for a file whose values are whole numbers from 0 to 255.
LabelVolume readNiftiLabels(const std::string& path, std::optional<int> sliceAxis = {});

/// Throws unless the name ends in .nii or .nii.gz and can be written.
void checkNiftiOutput(const std::string& path);

/// Writes NIfTI-1 atomically: float32 or uint8, 3D for one phase and otherwise 4D.
/// `phaseStepMs` is 0 if unknown.
void writeNifti(const std::string& path, const Volume<float>& volume, const Geometry& geometry,
                double phaseStepMs = 0);
void writeNifti(const std::string& path, const LabelVolume& labels, const Geometry& geometry,
                double phaseStepMs = 0);
/// The mean time from one phase to the next, or 0.
double phaseStepMs(const Stack& stack);

/// The bytes of those files, for an OutputSet. `path` only says whether to compress.
std::string encodeNifti(const std::string& path, const Volume<float>& volume,
                        const Geometry& geometry, double phaseStepMs = 0);
std::string encodeNifti(const std::string& path, const LabelVolume& labels,
                        const Geometry& geometry, double phaseStepMs = 0);

/// A field as ITK and 3D Slicer read it: [X, Y, Z, 1, 3] in RAS millimetres. The components
/// are given in voxels along x, y and the slices, on the fixed grid; `z` may be empty.
std::string encodeDisplacement(const std::string& path, const Volume<float>& x,
                               const Volume<float>& y, const Volume<float>& z,
                               const Geometry& geometry);

}  // namespace myofield::io
