#pragma once

#include <cmath>
#include <vector>

namespace myofield {

/// A whole pixel: x is the DICOM column and y the row.
struct PixelIndex {
    int x = 0;
    int y = 0;
    bool operator==(const PixelIndex&) const = default;
};

/// A place within one slice, in pixels; (0, 0) is the centre of the first pixel.
struct ImagePoint {
    double x = 0;
    double y = 0;
    bool operator==(const ImagePoint&) const = default;
};

inline PixelIndex nearestPixel(ImagePoint point) {
    return {static_cast<int>(std::floor(point.x + 0.5)),
            static_cast<int>(std::floor(point.y + 0.5))};
}

/// Closed: the last point joins the first.
using Contour = std::vector<ImagePoint>;

/// The distance between voxel centres, in millimetres.
struct Spacing {
    double x = 1;
    double y = 1;
    double z = 1;
    bool operator==(const Spacing&) const = default;
};

inline double distanceMm(ImagePoint a, ImagePoint b, Spacing spacing) {
    return std::hypot((a.x - b.x) * spacing.x, (a.y - b.y) * spacing.y);
}

/// A direction or offset in patient space (LPS).
struct Vector3 {
    double x = 0;
    double y = 0;
    double z = 0;
    bool operator==(const Vector3&) const = default;
};

/// A place in patient space: LPS, in millimetres.
struct PatientPoint {
    double x = 0;
    double y = 0;
    double z = 0;
    bool operator==(const PatientPoint&) const = default;
};

inline Vector3 operator+(Vector3 a, Vector3 b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}
inline Vector3 operator-(Vector3 a, Vector3 b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}
inline Vector3 operator*(double s, Vector3 v) {
    return {s * v.x, s * v.y, s * v.z};
}
inline Vector3 operator-(PatientPoint a, PatientPoint b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}
inline PatientPoint operator+(PatientPoint p, Vector3 v) {
    return {p.x + v.x, p.y + v.y, p.z + v.z};
}
inline double dot(Vector3 a, Vector3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
inline double length(Vector3 v) {
    return std::sqrt(dot(v, v));
}
inline Vector3 normalised(Vector3 v) {
    return (1 / length(v)) * v;
}
inline Vector3 cross(Vector3 a, Vector3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

}  // namespace myofield
