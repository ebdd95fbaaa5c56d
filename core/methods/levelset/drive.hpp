#pragma once

#include <array>
#include <cmath>

#include "core/methods/levelset/grid.hpp"

// The image's part of the speed, worked out once for each voxel and kept in a byte.
namespace myofield::levelset {

using Drive = std::int8_t;
inline constexpr Drive fullDrive = 126;  ///< stands for 1
inline constexpr Drive heldInside = 127;
inline constexpr Drive heldOutside = -127;

MYOFIELD_HD float clampTo(float value, float low, float high) {
    const float raised = value > low ? value : low;
    return raised < high ? raised : high;
}

/// Three taps (w, 1 - 2w, w).
MYOFIELD_HD float blend(float before, float centre, float after, float w) {
    return centre + w * (before + after - 2 * centre);
}

/// Blends nine rows at column `x`, across slices and then across rows.
MYOFIELD_HD float blendRows(const float* const (&rows)[3][3], int x, PerAxis w) {
    return blend(blend(rows[0][0][x], rows[0][1][x], rows[0][2][x], w.z),
                 blend(rows[1][0][x], rows[1][1][x], rows[1][2][x], w.z),
                 blend(rows[2][0][x], rows[2][1][x], rows[2][2][x], w.z), w.y);
}

MYOFIELD_HD void rowsAround(const VolumeView<float>& image, int y, int z,
                            const float* (&rows)[3][3]) {
    for (int j = 0; j < 3; ++j) {
        for (int k = 0; k < 3; ++k) rows[j][k] = image.row(y + j - 1, z + k - 1);
    }
}

MYOFIELD_HD float smoothedAt(const VolumeView<float>& image, Voxel v, PerAxis w) {
    const float* rows[3][3];
    rowsAround(image, v.y, v.z, rows);
    const int right = v.x + 1 < image.extent.columns ? v.x + 1 : v.x;
    return blend(blendRows(rows, v.x > 0 ? v.x - 1 : 0, w), blendRows(rows, v.x, w),
                 blendRows(rows, right, w), w.x);
}

/// The coil's gain: a cubic polynomial of the position, held within the range that was observed.
struct Shading {
    static constexpr int terms = 20;

    Voxel origin;
    PerAxis scale;
    /// Of x^i y^j z^k with i + j + k <= 3, k running fastest and i slowest.
    std::array<float, terms> coefficients{1};
    float lowest = 1;
    float highest = 1;

    /// The polynomial along one row, by powers of x.
    MYOFIELD_HD std::array<float, 4> alongRow(int y, int z) const {
        const float v = static_cast<float>(y - origin.y) * scale.y;
        const float w = static_cast<float>(z - origin.z) * scale.z;
        const auto& c = coefficients;
        return {c[0] + w * (c[1] + w * (c[2] + w * c[3])) +
                    v * (c[4] + w * (c[5] + w * c[6]) + v * (c[7] + w * c[8] + v * c[9])),
                c[10] + w * (c[11] + w * c[12]) + v * (c[13] + w * c[14] + v * c[15]),
                c[16] + w * c[17] + v * c[18], c[19]};
    }
    MYOFIELD_HD float gain(const std::array<float, 4>& row, int x) const {
        const float u = static_cast<float>(x - origin.x) * scale.x;
        return clampTo(row[0] + u * (row[1] + u * (row[2] + u * row[3])), lowest, highest);
    }
    MYOFIELD_HD float gain(Voxel v) const { return gain(alongRow(v.y, v.z), v.x); }
};

/// The wanted intensities: T - eps to T + eps.
struct IntensityWindow {
    float centre = 0;
    float halfWidth = 1;

    float lower() const { return centre - halfWidth; }
    float upper() const { return centre + halfWidth; }
    bool holds(float value) const { return std::abs(value - centre) < halfWidth; }
};

/// D = clamp((eps - |I - T|) / ramp + hint, -1, 1), with I smoothed and divided by the gain.
struct DriveRule {
    PerAxis smoothing;
    Shading shading;
    IntensityWindow window;
    float ramp = 1;

    /// `hint` is heldInside, heldOutside, or a prior's push, of which fullDrive outvotes the image.
    MYOFIELD_HD Drive operator()(float smoothed, float gain, Drive hint) const {
        const float depth = window.halfWidth - fabsf(smoothed / gain - window.centre);
        const float image = fullDrive * clampTo(depth * (1 / ramp), -1, 1);
        const auto push = static_cast<float>(hint);
        const float sum = clampTo(image + 2 * push, -fullDrive, fullDrive);
        return static_cast<Drive>(static_cast<int>(fabsf(push) > fullDrive ? push : sum));
    }
};

}  // namespace myofield::levelset
