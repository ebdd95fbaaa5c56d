#pragma once

#include "core/heart/analysis/key_phases.hpp"
#include "core/heart/analysis/learned/viewer.hpp"

namespace myofield::analysis {

/// Where the heart is, and when it seems fullest and emptiest.
struct Place {
    /// Centred on the heart, and turned so that the RV lies to the left of the LV. What it shows
    /// does not depend on how the file is oriented.
    Window window;
    ImagePoint lvCentre;  ///< on the stack's grid
    Extremes guess;
};

/// The heart at the click, or failing that the clearest in the frame. Absent if there is none.
std::optional<Place> findHeart(const Setting& setting, std::optional<Click> click);

/// 0, 1, ... for all of a stack's slices.
std::vector<int> allSlices(const Stack& stack);

}  // namespace myofield::analysis
