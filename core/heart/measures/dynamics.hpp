#pragma once

#include "core/heart/measures/measures.hpp"

// How fast the ventricles empty and fill, and how much the wall thickens.
namespace myofield::study {

/// The steepest fall and rise of a volume curve, in millilitres a second.
struct PeakRates {
    std::optional<double> ejection;
    std::optional<double> filling;
};

/// They need a labelled cavity in each of at least 12 phases, and the phases' times or a heart
/// rate.
PeakRates peakRates(const Stack& stack, const Measures& measures, Structure structure);

/// Each segment's gain in thickness from ED to ES, over that at ED; NaN without a wall.
std::vector<double> thickeningPercent(const Measures& measures);

}  // namespace myofield::study
