#pragma once

#include <optional>

#include "core/shape/calmed.hpp"
#include "core/shape/fit.hpp"

namespace myofield::shape {

/// The left ventricle's cavity for round models, or its wall for hollow ones, even where a stretch
/// of the wall looks like blood. Nothing for other models, or if no ventricle lies at the seed.
/// `belief` runs from -1 (not the object) to 1.
std::optional<Problem> heartProblem(const CalmedSlice& slice, ImagePoint seed,
                                    const Image<float>& belief, Build build, int threads);

}  // namespace myofield::shape
