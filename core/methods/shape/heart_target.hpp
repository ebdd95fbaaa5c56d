#pragma once

#include <optional>

#include "core/methods/shape/calmed.hpp"
#include "core/methods/shape/fit.hpp"

namespace myofield::shape {

/// The left ventricle's cavity for round models, or its wall for hollow ones, even where a stretch
/// of the wall looks like blood. The right ventricle for irregular ones. Nothing if the seed lies
/// in no such ventricle. `belief`, if any, runs from -1 (not the object) to 1.
std::optional<Problem> heartProblem(const CalmedSlice& slice, ImagePoint seed,
                                    const Image<float>& belief, Build build,
                                    const Backend& backend);

}  // namespace myofield::shape
