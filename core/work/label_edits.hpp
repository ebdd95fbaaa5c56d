#pragma once

#include "core/base/points.hpp"
#include "core/base/volume.hpp"

// Changes to one frame of whole-heart labels. Where there is a wall, it goes on enclosing the
// cavity.
namespace myofield::work {

/// What that label's contour encloses; for the myocardium, the cavity too.
Mask enclosedBy(MaskView labels, Label label);

/// Moves the label's contour so that it encloses `inside`. The RV gives way to the LV.
Mask withContour(MaskView labels, Label label, MaskView inside);

/// The same for a contour drawn afresh. A wall's that does not go round the cavity is an Error.
Mask withOutline(MaskView labels, Label label, MaskView inside);

/// Gives the pixels under `brush` to the label, or takes them from it.
Mask withBrush(MaskView labels, Label label, MaskView brush, bool erase);

}  // namespace myofield::work
