#pragma once

#include <cmath>

#include "core/base/volume.hpp"

namespace myofield::motion {

/// The moving image at one place: its value, and its slope by the millimetre along each axis.
struct alignas(16) Texel {
#ifdef __CUDACC__
    float lanes[4];
#else
    float lanes __attribute__((vector_size(16)));
#endif
};

MYOFIELD_HD Texel between(Texel from, Texel to, float share) {
#ifdef __CUDACC__
    for (int i = 0; i < 4; ++i) from.lanes[i] += share * (to.lanes[i] - from.lanes[i]);
    return from;
#else
    return {from.lanes + share * (to.lanes - from.lanes)};
#endif
}

/// Where the pair of axes (a, b) lies among xx, xy, yy, xz, yz, zz.
MYOFIELD_HD constexpr int pairIndex(int a, int b) {
    return a > b ? a * (a + 1) / 2 + b : b * (b + 1) / 2 + a;
}

MYOFIELD_HD constexpr int termCount(int axes) {
    return axes + axes * (axes + 1) / 2;
}

/// A place along one axis, held within the image.
struct AxisPlace {
    int index;  ///< of the pixel before it, which is never the last of several
    float share;
    float inside;  ///< 0 beyond the border, where the image has no slope along this axis

    MYOFIELD_HD AxisPlace(float place, int size) {
        const auto last = static_cast<float>(size - 1);
        const float held = place > 0 ? (place < last ? place : last) : 0;
        const int whole = static_cast<int>(held);
        const int lastButOne = size > 1 ? size - 2 : 0;
        index = whole < lastButOne ? whole : lastButOne;
        share = held - static_cast<float>(index);
        inside = held == place ? 1.0F : 0.0F;
    }
};

/// Linear interpolation from the texel at `corner`.
template <int Axes>
MYOFIELD_HD Texel sampleTexel(const Texel* corner, const Extent& grid, const float (&share)[Axes]) {
    const int right = grid.columns > 1 ? 1 : 0;
    const int down = grid.rows > 1 ? grid.columns : 0;
    const auto inPlane = [&](const Texel* at) {
        return between(between(at[0], at[right], share[0]),
                       between(at[down], at[down + right], share[0]), share[1]);
    };
    if constexpr (Axes == 2) {
        return inPlane(corner);
    } else {
        const int deeper = grid.slices > 1 ? grid.columns * grid.rows : 0;
        return between(inPlane(corner), inPlane(corner + deeper), share[2]);
    }
}

/// With r = moving(x + u) - fixed(x) and g = grad moving(x + u), the terms are r g, from which J'f
/// is gathered, and g g', from which J'J is. They lie `stride` apart. Returns the cost, r^2.
template <int Axes>
MYOFIELD_HD float pixelTerms(float residual, const float (&slope)[Axes], float* terms,
                             std::size_t stride) {
    // Written out, since GCC does not vectorise a loop around nested ones.
    const auto product = [&](int a, int b) {
        terms[(Axes + pairIndex(a, b)) * stride] = slope[a] * slope[b];
    };
    for (int a = 0; a < Axes; ++a) terms[a * stride] = slope[a] * residual;
    product(0, 0);
    product(0, 1);
    product(1, 1);
    if constexpr (Axes == 3) {
        for (int a = 0; a < Axes; ++a) product(a, 2);
    }
    return residual * residual;
}

}  // namespace myofield::motion
