#pragma once

#include <array>

#include "core/base/host_device.hpp"

namespace myofield::motion {

/// The cubic B-spline at the four nodes around a place `t` past the second.
MYOFIELD_HD std::array<float, 4> splineWeights(float t) {
    constexpr float sixth = 1.0F / 6;
    const float s = 1 - t;
    return {sixth * s * s * s, 4 * sixth + t * t * (t / 2 - 1), 4 * sixth + s * s * (s / 2 - 1),
            sixth * t * t * t};
}

}  // namespace myofield::motion
