#pragma once

#include "core/methods/shape/fit.hpp"
#include "core/methods/wall/walls.hpp"

// For seeds that need not lie in the left ventricle's cavity, where a wall search has to start.
namespace myofield::shape {

/// The clearest left ventricle whose cavity or wall holds the seed.
std::optional<wall::Walls> leftVentricleAround(const wall::Slice& slice, ImagePoint seed,
                                               const Backend& backend);

/// The crescent of blood that holds the seed and lies against a clear left ventricle.
std::optional<Problem> rightVentricleProblem(const wall::Slice& slice, ImagePoint seed,
                                             const Image<float>& belief, const Backend& backend);

}  // namespace myofield::shape
