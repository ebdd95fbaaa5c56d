#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/methods/wall/ring.hpp"

// Places on rays. It takes only +, -, *, / and square roots, which every back end rounds alike.
namespace myofield::wall {

inline constexpr float infinite = HUGE_VALF;
inline constexpr int highestHarmonic = 10;

MYOFIELD_HD float lesser(float a, float b) {
#ifdef __CUDA_ARCH__
    return fminf(a, b);
#else
    return a < b ? a : b;
#endif
}
MYOFIELD_HD float greater(float a, float b) {
#ifdef __CUDA_ARCH__
    return fmaxf(a, b);
#else
    return a > b ? a : b;
#endif
}
MYOFIELD_HD float within(float value, float low, float high) {
    return lesser(greater(value, low), high);
}
MYOFIELD_HD float mixed(float from, float to, float share) {
    return from + share * (to - from);
}

/// Row 2h holds cos(h angle) on each ray, and row 2h + 1 the sine.
struct Waves {
    std::array<PerRay, 2 * highestHarmonic + 2> rows;

    MYOFIELD_HD float cosine(int ray) const { return rows[2][ray]; }
    MYOFIELD_HD float sine(int ray) const { return rows[3][ray]; }
};

constexpr Waves makeWaves() {
    const auto sineAt = [](int ray) {
        const double angle = 2 * std::numbers::pi / rays * (ray % (rays / 2));
        double sum = 0;
        double term = angle;
        for (int power = 1; power < 40; power += 2) {
            sum += term;
            term *= -angle * angle / ((power + 1) * (power + 2));
        }
        return static_cast<float>(ray % rays < rays / 2 ? sum : -sum);
    };
    Waves made{};
    for (int row = 0; row < 2 * highestHarmonic + 2; ++row) {
        for (int ray = 0; ray < rays; ++ray) {
            made.rows[row][ray] = sineAt(row / 2 * ray + (row % 2 == 0 ? rays / 4 : 0));
        }
    }
    return made;
}

/// From one point to another, in mm.
struct Offset {
    float x;
    float y;
};

MYOFIELD_HD Offset offsetMm(ImagePoint from, ImagePoint to, Spacing spacing) {
    return {static_cast<float>((to.x - from.x) * spacing.x),
            static_cast<float>((to.y - from.y) * spacing.y)};
}

MYOFIELD_HD ImagePoint shifted(ImagePoint point, Offset by, Spacing spacing) {
    return {point.x + by.x / static_cast<float>(spacing.x),
            point.y + by.y / static_cast<float>(spacing.y)};
}

MYOFIELD_HD float lengthOf(Offset offset) {
    return sqrtf(offset.x * offset.x + offset.y * offset.y);
}

/// The ray, with a fraction, that runs along `offset`. The arctangent is that of Abramowitz and
/// Stegun's 4.4.49, which is exact in single precision.
MYOFIELD_HD float rayAlong(Offset offset) {
    constexpr float raysPerRadian = rays / (2 * std::numbers::pi_v<float>);
    constexpr float quarter = rays / 4.0F;
    const float x = fabsf(offset.x);
    const float y = fabsf(offset.y);
    const float t = lesser(x, y) / greater(greater(x, y), 1e-20F);
    const float s = t * t;
    const float high =
        0.1065626393F +
        s * (-0.0752896400F + s * (0.0429096138F + s * (-0.0161657367F + s * 0.0028662257F)));
    float ray = raysPerRadian * t *
                (1 + s * (-0.3333314528F + s * (0.1999355085F + s * (-0.1420889944F + s * high))));
    ray = y > x ? quarter - ray : ray;
    ray = offset.x < 0 ? 2 * quarter - ray : ray;
    return offset.y < 0 ? 4 * quarter - ray : ray;
}

/// How far a place at that offset from a ring's centre lies inside it; `ray` is rayAlong(offset).
MYOFIELD_HD float depthIn(const PerRay& radii, Offset offset, float ray) {
    const int before = static_cast<int>(ray);
    const float* radius = radii.data();
    return mixed(radius[before & (rays - 1)], radius[(before + 1) & (rays - 1)],
                 ray - static_cast<float>(before)) -
           lengthOf(offset);
}

/// An image as seen along the rays from one centre.
class Fan {
public:
    MYOFIELD_HD Fan(const Waves& waves, ImageView<const float> image, Spacing spacing,
                    ImagePoint centre)
        : waves_(&waves),
          pixels_(image.data),
          columns_(image.columns),
          right_(static_cast<float>(image.columns - 1)),
          bottom_(static_cast<float>(image.rows - 1)),
          x_(static_cast<float>(centre.x)),
          y_(static_cast<float>(centre.y)),
          columnsPerMm_(1 / static_cast<float>(spacing.x)),
          rowsPerMm_(1 / static_cast<float>(spacing.y)) {}

    /// As sampleLinear, with 32-bit indices and no branch, so that it vectorises.
    MYOFIELD_HD float at(int ray, float radiusMm) const {
        const float x = within(x_ + radiusMm * (waves_->cosine(ray) * columnsPerMm_), 0, right_);
        const float y = within(y_ + radiusMm * (waves_->sine(ray) * rowsPerMm_), 0, bottom_);
        const int column = static_cast<int>(x);
        const int row = static_cast<int>(y);
        const int upper = row * columns_ + column;
        const int lower = upper + (y < bottom_ ? columns_ : 0);
        const int next = x < right_ ? 1 : 0;
        const float share = x - static_cast<float>(column);
        return mixed(mixed(pixels_[upper], pixels_[upper + next], share),
                     mixed(pixels_[lower], pixels_[lower + next], share),
                     y - static_cast<float>(row));
    }

private:
    const Waves* waves_;
    const float* pixels_;
    int columns_;
    float right_;
    float bottom_;
    float x_;
    float y_;
    float columnsPerMm_;
    float rowsPerMm_;
};

}  // namespace myofield::wall
