#pragma once

#include "core/heart/analysis/analysis.hpp"
#include "core/methods/wall/searcher.hpp"

namespace myofield::analysis {

/// The middle of the left ventricle in the first phase: the bright pool with the clearest wall
/// that moves and goes on through the slices. Throws an Error if there is none.
Click findLeft(const Stack& stack, wall::Searcher& searcher);

}  // namespace myofield::analysis
