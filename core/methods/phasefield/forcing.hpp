#pragma once

#include "core/methods/phasefield/evolution.hpp"
#include "core/methods/segment/marks.hpp"
#include "core/methods/wall/ring.hpp"

// The pieces of a problem whose front comes to rest. Lengths are in mm. A "drive" is F over its
// largest value: 1 where the object surely is, and -1 where it surely is not.
namespace myofield::phasefield {

/// Runs until the fronts rest, with an interface under a pixel wide.
Evolution restingEvolution(Spacing spacing, Form form = Form::Default);

/// The pixels that `contour` covers with room for the interface, within an image of that size.
Region regionAround(const Contour& contour, int columns, int rows);

/// The drive over `region` that brings a front to rest on `ring`.
Image<float> driveTo(const wall::Ring& ring, Region region, Spacing spacing);
/// The same for any outline of about that radius, from each pixel's depth inside it in mm.
Image<float> driveToDepth(Image<float> depth, float radiusMm, Spacing spacing);
/// The same for the outline of a mask.
Image<float> driveTo(MaskView mask, Spacing spacing);

/// Lets the probability map, and then the strokes, overrule a drive over `region`.
void obeyHints(Image<float>& drive, const SliceHints& hints, Region region, Spacing spacing);
/// The hints as one image from -1 to 1, for the wall search; empty if they say nothing.
Image<float> beliefOf(const SliceHints& hints);
/// Sets the pixels under the strokes, which may be too thin for the interface to resolve.
void stampStrokes(ImageView<float> field, const SliceHints& hints, Region region);

/// F is the drive over `radiusMm`, the tightest bend that the front can then take, or as large as
/// the interface bears if that is less. The start may be empty, as Problem says.
Problem restingProblem(MaskView start, Image<float> drive, Spacing spacing, double radiusMm = 0);

}  // namespace myofield::phasefield
