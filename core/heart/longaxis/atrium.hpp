#pragma once

#include "core/heart/longaxis/upright.hpp"

namespace myofield::longaxis {

struct AtriumPath {
    Path border;         ///< from the first hinge to the second
    double clarity = 0;  ///< the share of it that lies on a border of the blood
};

/// The left atrium's border in one frame. It bridges the mouths of the veins and of the appendage.
AtriumPath findAtrium(const Upright& view, int phase, Place firstHinge, Place secondHinge);

}  // namespace myofield::longaxis
