#pragma once

#include <bit>
#include <cmath>

#include "core/methods/filters/planes.hpp"

// The C library's versions would keep the CPU's loops from being vectorised.
namespace myofield::filters {

/// For a positive normal number; within 1e-6 or one unit in the last place.
MYOFIELD_HD float quickLog2(float value) {
#ifdef __CUDA_ARCH__
    return __log2f(value);
#else
    // value = m 2^e with m between sqrt(1/2) and sqrt(2), and ln m = 2 atanh((m - 1) / (m + 1)).
    constexpr std::int32_t rootHalfBits = 0x3F3504F3;
    const auto bits = std::bit_cast<std::int32_t>(value);
    const std::int32_t exponent = (bits - rootHalfBits) >> 23;
    const auto mantissa = std::bit_cast<float>(bits - (exponent << 23));
    const float s = (mantissa - 1) / (mantissa + 1);
    const float s2 = s * s;
    const float series = 1 + s2 * (1.0F / 3 + s2 * (1.0F / 5 + s2 * (1.0F / 7)));
    return static_cast<float>(exponent) + 2.88539008F * s * series;
#endif
}

/// For a power between -60 and 60; relative error below 1e-6.
MYOFIELD_HD float quickExp2(float power) {
#ifdef __CUDA_ARCH__
    return exp2f(power);
#else
    const int whole = static_cast<int>(power + 64.5F) - 64;
    const float t = 0.693147181F * (power - static_cast<float>(whole));
    const float tail = 1.0F / 6 + t * (1.0F / 24 + t * (1.0F / 120 + t * (1.0F / 720)));
    return (1 + t * (1 + t * (0.5F + t * tail))) * std::bit_cast<float>((whole + 127) << 23);
#endif
}

}  // namespace myofield::filters
