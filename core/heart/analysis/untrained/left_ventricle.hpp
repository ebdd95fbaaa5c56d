#pragma once

#include "core/heart/analysis/carrying.hpp"
#include "core/methods/wall/searcher.hpp"

namespace myofield::analysis {

/// Follows the walls from the click through the slices of the first phase, and decides on which
/// side the apex lies.
void followLeftThroughSlices(Heart& heart, Click click, const Options& options,
                             wall::Searcher& searcher);

/// Follows each slice's walls from the first phase through the others.
void followLeftThroughPhases(Heart& heart, const Carrier& carrier, const Options& options,
                             wall::Searcher& searcher);

/// Searches every frame again, drawn towards what its neighbours in space and time suggest.
void reconcileLeft(Heart& heart, const Carrier& carrier, wall::Searcher& searcher);

}  // namespace myofield::analysis
