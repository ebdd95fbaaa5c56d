#pragma once

#include "core/methods/filters/planes.hpp"

namespace myofield::filters {

inline constexpr int dctSide = 8;

/// The orthonormal DCT-II of eight values, in place:
///
///     X[k] = c(k) / 2 * sum of x[n] cos((2 n + 1) k pi / 16),  c(0) = 1 / sqrt 2, otherwise 1.
///
/// Even k see only the sums x[n] + x[7 - n], and odd k only the differences.
struct Dct8 {
    // cos(k pi / 16) / 2
    static constexpr float c1 = 0.490392640F;
    static constexpr float c2 = 0.461939766F;
    static constexpr float c3 = 0.415734806F;
    static constexpr float c4 = 0.353553391F;
    static constexpr float c5 = 0.277785117F;
    static constexpr float c6 = 0.191341716F;
    static constexpr float c7 = 0.097545161F;

    struct Four {
        float a, b, c, d;
    };

    /// This matrix is symmetric, so it serves both directions.
    MYOFIELD_HD static Four oddPart(Four v) {
        return {
            c1 * v.a + c3 * v.b + c5 * v.c + c7 * v.d, c3 * v.a - c7 * v.b - c1 * v.c - c5 * v.d,
            c5 * v.a - c1 * v.b + c7 * v.c + c3 * v.d, c7 * v.a - c5 * v.b + c3 * v.c - c1 * v.d};
    }

    template <int Stride>
    MYOFIELD_HD static void forward(float* values) {
        const auto x = [values](std::ptrdiff_t n) -> float& { return values[n * Stride]; };
        const Four sum{x(0) + x(7), x(1) + x(6), x(2) + x(5), x(3) + x(4)};
        const Four odd = oddPart({x(0) - x(7), x(1) - x(6), x(2) - x(5), x(3) - x(4)});
        x(0) = c4 * ((sum.a + sum.d) + (sum.b + sum.c));
        x(2) = c2 * (sum.a - sum.d) + c6 * (sum.b - sum.c);
        x(4) = c4 * ((sum.a + sum.d) - (sum.b + sum.c));
        x(6) = c6 * (sum.a - sum.d) - c2 * (sum.b - sum.c);
        x(1) = odd.a, x(3) = odd.b, x(5) = odd.c, x(7) = odd.d;
    }

    template <int Stride>
    MYOFIELD_HD static void inverse(float* values) {
        const auto x = [values](std::ptrdiff_t n) -> float& { return values[n * Stride]; };
        const Four half{c4 * (x(0) + x(4)), c4 * (x(0) - x(4)), c2 * x(2) + c6 * x(6),
                        c6 * x(2) - c2 * x(6)};
        const Four even{half.a + half.c, half.b + half.d, half.b - half.d, half.a - half.c};
        const Four odd = oddPart({x(1), x(3), x(5), x(7)});
        x(0) = even.a + odd.a, x(1) = even.b + odd.b, x(2) = even.c + odd.c, x(3) = even.d + odd.d;
        x(7) = even.a - odd.a, x(6) = even.b - odd.b, x(5) = even.c - odd.c, x(4) = even.d - odd.d;
    }
};

/// Samples are centred on the middle of their range, and all coefficients share one step, which
/// gives the least squared error for the bits spent.
struct Quantiser {
    float low = 0;
    float high = 0;
    float step = 1;

    MYOFIELD_HD float centre() const { return 0.5F * (low + high); }
    MYOFIELD_HD std::int16_t quantise(float coefficient) const {
        const float steps = bounded(coefficient * (1 / step), -32767, 32767);
        return static_cast<std::int16_t>(static_cast<int>(steps + (steps < 0 ? -0.5F : 0.5F)));
    }
    MYOFIELD_HD float restore(std::int16_t steps) const { return static_cast<float>(steps) * step; }
    template <class T>
    MYOFIELD_HD T sample(float centred) const {
        return toSample<T>(bounded(centred + centre(), low, high));
    }
};

/// The shape of the quantised coefficients of `image`: 16 bits each, padded to whole blocks, with
/// frequency (u, v) of a block at its pixel (u, v).
inline Planes coefficientPlanes(Planes image, void* data) {
    return {data, SampleType::UInt16, piecesOf(image.columns, dctSide) * dctSide,
            piecesOf(image.rows, dctSide) * dctSide, image.count};
}

}  // namespace myofield::filters
