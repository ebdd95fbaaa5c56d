#pragma once

#include "core/base/structures.hpp"
#include "core/heart/analysis/learned/prediction.hpp"
#include "core/heart/analysis/learned/window.hpp"

namespace myofield::analysis {

/// What the network saw of one ventricle's cavity in one frame.
struct Evidence {
    double areaMm2 = 0;
    double confidence = 0;  ///< the mean probability in the cavity, away from its border
    double unsureMm2 = 0;   ///< the sum of p (1 - p) over the frame
    double walled = 0;      ///< the share of the cavity's border that lies against myocardium
    ImagePoint centre;      ///< in the window
    /// The share of the cavity that is taken to lie below the valve. At 0 the wall goes too.
    double kept = 1;

    double keptMm2() const { return kept * areaMm2; }
};

Evidence weigh(PredictedFrame frame, Structure structure, const Window& window);

/// Whether this is a left ventricle beyond reasonable doubt.
bool isClearVentricle(const Evidence& evidence);

}  // namespace myofield::analysis
