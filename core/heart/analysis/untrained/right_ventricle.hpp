#pragma once

#include "core/heart/analysis/carrying.hpp"
#include "core/methods/wall/searcher.hpp"

namespace myofield::analysis {

/// A point in the largest pool of blood against the left ventricle's wall, in the first phase.
std::optional<Click> findRight(const Heart& heart);

/// Follows the right ventricle from the click through every slice and phase.
void followRight(Heart& heart, Click click, const Carrier& carrier, const Options& options,
                 wall::Searcher& searcher);

}  // namespace myofield::analysis
