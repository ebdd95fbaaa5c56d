#pragma once

#include <vector>

#include "core/base/image.hpp"
#include "core/base/points.hpp"

namespace myofield::strain {

/// One pixel of a wall, with the direction across the wall there.
struct WallPixel {
    PixelIndex pixel;
    double acrossX = 1;  ///< a unit vector, in millimetres
    double acrossY = 0;
};

/// Every pixel of the mask. The directions follow its outline, so the wall need not be round.
std::vector<WallPixel> wallPixels(MaskView wall, Spacing spacing);

/// The outline of a long-axis cavity as an open line, without the valve plane at its wider end.
std::vector<ImagePoint> endocardialLine(MaskView cavity, Spacing spacing);

/// The longest stretch of the RV's outline that lies clear of the LV, with points about 5 mm apart.
/// In a long-axis view it stops short of the valve. It is empty unless both ventricles are
/// labelled.
std::vector<ImagePoint> rvFreeWallLine(MaskView labels, Spacing spacing, bool longAxis);

}  // namespace myofield::strain
