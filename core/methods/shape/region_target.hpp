#pragma once

#include <optional>

#include "core/methods/shape/calmed.hpp"
#include "core/methods/shape/reading.hpp"

namespace myofield::shape {

/// The bright or dark region at the seed, by a threshold between it and its rim. Nothing if none
/// stands out. `belief`, if any, runs from -1 (not the object) to 1.
std::optional<Reading> readRegion(const CalmedSlice& slice, ImagePoint seed,
                                  const Image<float>& belief, Build build);

}  // namespace myofield::shape
