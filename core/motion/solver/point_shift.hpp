#pragma once

#include <array>
#include <span>

#include "core/motion/lattice.hpp"

namespace myofield::motion {

using Place = std::array<double, 3>;

/// The cubic B-spline at the four nodes around a place `t` past the second.
inline std::array<float, 4> splineWeights(float t) {
    constexpr float sixth = 1.0F / 6;
    const float s = 1 - t;
    return {sixth * s * s * s, 4 * sixth + t * t * (t / 2 - 1), 4 * sixth + s * s * (s / 2 - 1),
            sixth * t * t * t};
}

/// The displacement at one place, both in voxels. Empty parameters do not move.
Place shiftAt(const Lattice& lattice, std::span<const float> parameters, const Place& place);

}  // namespace myofield::motion
