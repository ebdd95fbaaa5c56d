#pragma once

#include <string_view>

#include "core/methods/shape/fit.hpp"

namespace myofield::shape {

/// In Registry<SegmentationMethod>.
inline constexpr std::string_view methodName = "shape-prior";

struct MethodOptions : Options {
    Structure models = Structure::LvCavity;  ///< unless the request names a library
};

const ParameterTable<MethodOptions>& methodParameters();

}  // namespace myofield::shape
