#pragma once

#include "core/heart/analysis/analysis.hpp"
#include "core/methods/wall/searcher.hpp"

namespace myofield::analysis {

/// Where a search for the LV starts.
struct Start {
    int phase = 0;
    bool reversed = false;  ///< whether it counts slices from the last
};

/// The middle of the left ventricle in that phase: the bright pool with the clearest wall
/// that moves and goes on through the slices. Throws an Error if there is none.
Click findLeft(const Stack& stack, Start start, wall::Searcher& searcher);

}  // namespace myofield::analysis
