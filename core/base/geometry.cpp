#include "core/base/geometry.hpp"

namespace myofield {

PatientPoint ImageGrid::toPatient(ImagePoint point) const {
    return origin + point.x * spacing.x * xDirection + point.y * spacing.y * yDirection;
}

ImagePoint ImageGrid::toImage(PatientPoint point) const {
    const Vector3 offset = point - origin;
    return {dot(offset, xDirection) / spacing.x, dot(offset, yDirection) / spacing.y};
}

Geometry Geometry::regular(Spacing spacing, int slices) {
    Geometry geometry;
    geometry.spacing = spacing;
    for (int slice = 0; slice < slices; ++slice) {
        geometry.origins.push_back({0, 0, slice * spacing.z});
    }
    return geometry;
}

Vector3 Geometry::sliceStep() const {
    if (origins.size() < 2) return spacing.z * normal();
    return (1.0 / static_cast<double>(origins.size() - 1)) * (origins.back() - origins.front());
}

PatientPoint Geometry::toPatient(ImagePoint point, int slice) const {
    return origins.at(slice) + point.x * spacing.x * xDirection + point.y * spacing.y * yDirection;
}

ImagePoint Geometry::toImage(PatientPoint point, int slice) const {
    const Vector3 offset = point - origins.at(slice);
    return {dot(offset, xDirection) / spacing.x, dot(offset, yDirection) / spacing.y};
}

double Geometry::slabMm(int slice) const {
    const auto stepAfter = [&](int first) {
        if (first < 0 || first + 1 >= static_cast<int>(origins.size())) return spacing.z;
        return std::abs(dot(origins[first + 1] - origins[first], normal()));
    };
    return (stepAfter(slice - 1) + stepAfter(slice)) / 2;
}

}  // namespace myofield
