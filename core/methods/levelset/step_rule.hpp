#pragma once

#include "core/methods/levelset/drive.hpp"

// One step of one voxel. phi is kept in a byte, from 0 (outside) to 255 (inside), so a change of
// under one part in 255 is no change: that is the tolerance which lets the active list empty.
namespace myofield::levelset {

using Phi = std::uint8_t;
inline constexpr Phi phiInside = 255;
inline constexpr float phiContour = 127.5F;

/// What a voxel's step means for the next list. Each is the number of a bit.
enum Effect {
    Changed,
    WakesLeft,
    WakesRight,
    WakesUp,
    WakesDown,
    WakesBelow,
    WakesAbove,
    AtContour
};

struct Stepped {
    int phi = 0;
    int effects = 0;
};

/// phi += dt (alpha kappa + (1 - alpha) D) |grad phi|, with lengths in units of the finest spacing.
/// `at(dx, dy, dz)` gives phi around the voxel, as a float.
struct StepRule {
    PerAxis inverseSpacing;
    float curvatureRate = 0;  ///< dt alpha
    float driveRate = 0;      ///< dt (1 - alpha)
    bool published = false;
    float stillRate = 0;  ///< dt times the speed below which the contour counts as at rest

    /// kappa |grad phi| = laplacian(phi) - n' hessian(phi) n, by central differences.
    template <class At>
    MYOFIELD_HD float curvatureFlow(const At& at) const {
        const PerAxis h = inverseSpacing;
        const float twice = 2 * at(0, 0, 0);
        const float x = 0.5F * h.x * (at(1, 0, 0) - at(-1, 0, 0));
        const float y = 0.5F * h.y * (at(0, 1, 0) - at(0, -1, 0));
        const float z = 0.5F * h.z * (at(0, 0, 1) - at(0, 0, -1));
        const float xx = h.x * h.x * (at(1, 0, 0) + at(-1, 0, 0) - twice);
        const float yy = h.y * h.y * (at(0, 1, 0) + at(0, -1, 0) - twice);
        const float zz = h.z * h.z * (at(0, 0, 1) + at(0, 0, -1) - twice);
        const float xy = h.x * h.y * (at(1, 1, 0) + at(-1, -1, 0) - at(1, -1, 0) - at(-1, 1, 0));
        const float xz = h.x * h.z * (at(1, 0, 1) + at(-1, 0, -1) - at(1, 0, -1) - at(-1, 0, 1));
        const float yz = h.y * h.z * (at(0, 1, 1) + at(0, -1, -1) - at(0, 1, -1) - at(0, -1, 1));
        const float laplacian = xx + yy + zz;
        const float alongNormal =
            x * x * xx + y * y * yy + z * z * zz + 0.5F * (x * y * xy + x * z * xz + y * z * yz);
        // At a peak there is no normal, and half of the Laplacian remains.
        constexpr float flat = 0.25F;
        return laplacian - (alongNormal + 0.5F * flat * laplacian) / (x * x + y * y + z * z + flat);
    }

    /// As published: every level of phi moves, with Godunov's upwind gradient.
    template <class At>
    MYOFIELD_HD Stepped stepAllLevels(const At& at, float drive) const {
        const float phi = at(0, 0, 0);
        const float sign = copysignf(1, drive);
        const auto rise = [&](float before, float after, float h) {
            const float a = sign * (before - phi);
            const float b = sign * (after - phi);
            const float steeper = clampTo(a > b ? a : b, 0, phiInside) * h;
            return steeper * steeper;
        };
        const float slope = sqrtf(rise(at(-1, 0, 0), at(1, 0, 0), inverseSpacing.x) +
                                  rise(at(0, -1, 0), at(0, 1, 0), inverseSpacing.y) +
                                  rise(at(0, 0, -1), at(0, 0, 1), inverseSpacing.z));
        const float change = changeOf(at, drive, slope);
        // Rounding towards the contour would lower the plateau behind the front at every voxel.
        const float whole = truncated(change);
        const float side = copysignf(1, phi - phiContour);
        const float rounded = whole + (side * (change - whole) > 0 ? side : 0);
        const float tolerance = stillRate * (side * change > 0 ? slope : phiContour);
        const float next = held(phi + (fabsf(change) > tolerance ? rounded : 0), drive);
        constexpr int wakesAll = (1 << AtContour) - 1;
        return {static_cast<int>(next),
                (next != phi ? wakesAll : 0) | (contourSlope(at) > 0 ? 1 << AtContour : 0)};
    }

    /// Only voxels beside the contour move, and phi is taken for a distance there; the others
    /// saturate. The front then stays two voxels thick however far it travels.
    template <class At>
    MYOFIELD_HD Stepped stepContour(const At& at, float drive) const {
        const float phi = at(0, 0, 0);
        const float slope = contourSlope(at);
        const float saturated = phiContour + copysignf(phiContour, phi - phiContour);
        const float change = changeOf(at, drive, slope);
        const int taken = static_cast<int>(change) & allBitsIf(fabsf(change) > stillRate * slope);
        const float moved = phi + static_cast<float>(taken);
        const float next = held(slope > 0 ? moved : saturated, drive);
        // A neighbour that is saturated on this voxel's side has no reason to move, unless the
        // contour has just passed.
        const float resting = (next - phiContour) * (phi - phiContour) > 0 ? saturated : -1;
        const auto wakes = [&](float neighbour, Effect effect) {
            return int{neighbour != resting} << effect;
        };
        const int woken = 1 << Changed | wakes(at(-1, 0, 0), WakesLeft) |
                          wakes(at(1, 0, 0), WakesRight) | wakes(at(0, -1, 0), WakesUp) |
                          wakes(at(0, 1, 0), WakesDown) | wakes(at(0, 0, -1), WakesBelow) |
                          wakes(at(0, 0, 1), WakesAbove);
        return {static_cast<int>(next),
                (allBitsIf(next != phi) & woken) | int{slope > 0} << AtContour};
    }

private:
    /// The upwind gradient of phi's sign, scaled to that of a distance; 0 away from the contour.
    template <class At>
    MYOFIELD_HD float contourSlope(const At& at) const {
        const float side = at(0, 0, 0) - phiContour;
        const auto crossed = [&](float before, float after, float h) {
            const float a = side * (before - phiContour);
            const float b = side * (after - phiContour);
            return (a < b ? a : b) < 0 ? h * h : 0;
        };
        return phiContour * sqrtf(crossed(at(-1, 0, 0), at(1, 0, 0), inverseSpacing.x) +
                                  crossed(at(0, -1, 0), at(0, 1, 0), inverseSpacing.y) +
                                  crossed(at(0, 0, -1), at(0, 0, 1), inverseSpacing.z));
    }

    template <class At>
    MYOFIELD_HD float changeOf(const At& at, float drive, float slope) const {
        return curvatureRate * curvatureFlow(at) + driveRate * (1.0F / fullDrive) * drive * slope;
    }

    static MYOFIELD_HD float truncated(float value) {
        return static_cast<float>(static_cast<int>(value));
    }

    // These two stand in for choices, which would keep GCC from vectorising the CPU's loop.
    static MYOFIELD_HD int allBitsIf(bool condition) { return -int{condition}; }
    static MYOFIELD_HD float held(float phi, float drive) {
        const float pull = truncated(drive * (1 / (fullDrive + 0.5F)));  // 1 or -1 where held
        return clampTo(phi + 1e4F * pull, 0, phiInside);
    }
};

}  // namespace myofield::levelset
