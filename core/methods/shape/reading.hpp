#pragma once

#include <optional>

#include "core/methods/shape/fit.hpp"

namespace myofield::shape {

/// What the image says about the object at one seed.
struct Reading {
    Problem own;
    /// With the parts nearby, in case something in front has cut the object in pieces. Its fit is
    /// taken if it is better, and still holds `anchor`.
    std::optional<Problem> joined;
    ImagePoint anchor;
};

}  // namespace myofield::shape
