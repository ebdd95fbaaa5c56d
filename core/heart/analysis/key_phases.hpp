#pragma once

#include "core/heart/analysis/analysis.hpp"

// Phases that are chosen by what they show, so that nothing depends on where a file starts the
// beat.
namespace myofield::analysis {

/// The phase whose middle slices are most like their mean over the beat.
int typicalPhase(const Stack& stack, int threads);

struct Extremes {
    int fullest = 0;
    int emptiest = 0;
    bool operator==(const Extremes&) const = default;
};

/// Of a volume in each phase.
Extremes extremesOf(std::span<const double> curve);

/// A first guess at ED and ES: the phases with the most and the least blood within `radiusMm` of a
/// point in the middle of the LV.
Extremes guessExtremes(const Stack& stack, Click middle, double radiusMm, int threads);

}  // namespace myofield::analysis
