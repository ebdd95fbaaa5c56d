#pragma once

#include "core/methods/motion/field.hpp"

// Pictures of one slice of a field, on the fixed grid.
namespace myofield::motion {

/// The length of the displacement, in millimetres.
Image<float> magnitudeMap(const Field& field, int slice);

/// det(I + grad u): the change in area, or in 3D in volume. The field folds where it is 0 or less.
Image<float> jacobianMap(const Field& field, int slice);

/// The share of the voxels that fold, among those that are not zero in `within`, if given.
double foldedShare(const Field& field, const LabelVolume* within = nullptr, int threads = 1);

/// The values of a doubtMap().
enum Doubt : std::uint8_t { Trusted = 0, PoorlyMatched = 1, Folded = 2 };

/// Where not to trust the field. `predicted` is warpSlice() of the moving volume. A place is poorly
/// matched if, over a few millimetres, it differs from `fixed` by a fifth of the intensity range.
Mask doubtMap(const Field& field, int slice, ImageView<const float> fixed,
              ImageView<const float> predicted);

/// How alike the fixed volume and the warped moving one are: the correlation, from -1 to 1, of
/// their detail a few pixels wide. A field can lay any two images' light and dark parts over each
/// other, but not their detail. There is none to give if either is uniform.
std::optional<double> likeness(const Volume<float>& fixed, const Volume<float>& predicted,
                               int threads = 1);

}  // namespace myofield::motion
