#pragma once

#include "core/methods/motion/field.hpp"

namespace myofield::motion {

/// One slice of moving(p + u(p)), from that phase of `moving`, by linear interpolation. The border
/// pixels extend outwards.
Image<float> warpSlice(const Field& field, const Volume<float>& moving, int slice, int phase = 0);
Volume<float> warp(const Field& field, const Volume<float>& moving, int threads = 1);

/// Labels of the moving volume brought onto the fixed one: each voxel takes the label with the
/// greatest linear weight at p + u(p).
LabelVolume warpLabels(const Field& field, const LabelVolume& moving, int threads = 1);

/// The other way: labels of one fixed slice carried to the moving one, within the slice's plane.
Mask carryLabels(const Field& field, MaskView labels, int slice);

}  // namespace myofield::motion
