#include "core/formats/nifti/nifti_geometry.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/statistics.hpp"

namespace myofield::io {
namespace {

enum Units { Metres = 1, Millimetres = 2, Microns = 3, Seconds = 8, Milliseconds = 16 };
constexpr int lengthBits = 0x07;
constexpr int timeBits = 0x38;
constexpr int scannerCoordinates = 1;
constexpr std::string_view positionsTitle = "myofield slice positions, LPS mm:";
constexpr double positionToleranceMm = 0.05;

/// The steps along the three axes, then the first voxel.
using Affine = std::array<Vector3, 4>;

/// LPS to RAS, and RAS to LPS.
Vector3 otherConvention(Vector3 v) {
    return {-v.x, -v.y, v.z};
}

std::array<float, 3> asFloats(Vector3 v) {
    return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

Affine affineOfSform(const NiftiGeometry& header) {
    Affine affine;
    for (int i = 0; i < 4; ++i) {
        affine[i] = otherConvention({header.sform[i], header.sform[4 + i], header.sform[8 + i]});
    }
    return affine;
}

Affine affineOfQform(const NiftiGeometry& header) {
    const Vector3 axis{header.quaternion[0], header.quaternion[1], header.quaternion[2]};
    const double squared = 1 - dot(axis, axis);
    const double real = squared > 1e-7 ? std::sqrt(squared) : 0;
    const auto turned = [&](Vector3 v) {
        return otherConvention(v + 2 * cross(axis, cross(axis, v) + real * v));
    };
    return {turned({1, 0, 0}), turned({0, 1, 0}), turned({0, 0, header.pixdim[0] < 0 ? -1.0 : 1.0}),
            otherConvention({header.qoffset[0], header.qoffset[1], header.qoffset[2]})};
}

bool spansSpace(const Affine& affine) {
    const Vector3 normal = cross(normalised(affine[0]), normalised(affine[1]));
    return std::abs(dot(normal, normalised(affine[2]))) > 0.01 && std::isfinite(length(affine[3]));
}

/// The vector part of the rotation whose columns are x, y and z. The largest of the four
/// components is found first, since dividing by it is safe.
Vector3 quaternionOf(Vector3 x, Vector3 y, Vector3 z) {
    const std::array<std::array<double, 4>, 4> products{{
        {1 + x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x},
        {y.z - z.y, 1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z},
        {z.x - x.z, x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y},
        {x.y - y.x, z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z},
    }};
    int best = 0;
    for (int i = 1; i < 4; ++i) {
        if (products[i][i] > products[best][best]) best = i;
    }
    const auto& row = products[best];
    return ((row[0] < 0 ? -0.5 : 0.5) / std::sqrt(row[best])) * Vector3{row[1], row[2], row[3]};
}

/// A qform takes its scale from pixdim, and its third axis runs along the normal.
void setQform(NiftiGeometry& header, const Affine& affine) {
    const Vector3 normal = normalised(cross(affine[0], affine[1]));
    const Vector3 x = otherConvention(normalised(affine[0]));
    const Vector3 z = otherConvention(normal);
    header.pixdim[0] = dot(affine[2], normal) < 0 ? -1 : 1;
    header.quaternion = asFloats(quaternionOf(x, cross(z, x), z));
    header.qoffset = asFloats(otherConvention(affine[3]));
}

void setSform(NiftiGeometry& header, const Affine& affine) {
    for (int i = 0; i < 4; ++i) {
        const auto column = asFloats(otherConvention(affine[i]));
        for (int row = 0; row < 3; ++row) header.sform[4 * row + i] = column[row];
    }
}

Spacing spacingOf(const NiftiGeometry& header, double toMm, int slices,
                  std::vector<std::string>& warnings) {
    const auto along = [&](int axis) {
        const double mm = std::abs(header.pixdim[axis]) * toMm;
        if (mm == 0) {
            if (axis < 3 || slices > 1) {
                warnings.push_back(concat("pixdim[", axis, "] is zero: 1 mm is assumed"));
            }
            return 1.0;
        }
        if (!(mm >= 1e-6 && mm <= 1e5)) fail("a voxel size (pixdim) of ", mm, " mm is not valid");
        return mm;
    };
    return {along(1), along(2), along(3)};
}

}  // namespace

Geometry fromNiftiGeometry(const NiftiGeometry& header, int slices,
                           std::vector<std::string>& warnings) {
    const int unit = header.units & lengthBits;
    const double toMm = unit == Metres ? 1000 : (unit == Microns ? 0.001 : 1);
    Geometry geometry = Geometry::regular(spacingOf(header, toMm, slices, warnings), slices);
    geometry.nifti = header;

    Affine affine = affineOfSform(header);
    if (header.sformCode <= 0 || !spansSpace(affine)) {
        affine = affineOfQform(header);
        if (header.qformCode <= 0 || !spansSpace(affine)) return geometry;
    }
    geometry.oriented = true;
    geometry.xDirection = normalised(affine[0]);
    geometry.yDirection = normalised(affine[1]);
    // Only directions come from the affine: some files give it unit scale.
    const Vector3 step =
        (geometry.spacing.z / std::abs(dot(affine[2], geometry.normal()))) * affine[2];
    for (int slice = 0; slice < slices; ++slice) {
        geometry.origins[slice] = PatientPoint() + toMm * affine[3] + slice * step;
    }
    return geometry;
}

NiftiGeometry toNiftiGeometry(const Geometry& geometry, double phaseStepMs) {
    if (geometry.nifti) return *geometry.nifti;
    const Vector3 normal = normalised(geometry.normal());
    Vector3 step = geometry.sliceStep();
    if (std::abs(dot(step, normal)) < 1e-6) step = geometry.spacing.z * normal;
    const double gap = dot(step, normal);
    const Vector3 origin = geometry.origins.at(0) - PatientPoint();

    NiftiGeometry header;
    header.pixdim = {1, static_cast<float>(geometry.spacing.x),
                     static_cast<float>(geometry.spacing.y), static_cast<float>(std::abs(gap)),
                     phaseStepMs > 0 ? static_cast<float>(phaseStepMs) : 1.0F};
    header.units = Millimetres | (phaseStepMs > 0 ? Milliseconds : 0);
    header.qformCode = header.sformCode = geometry.oriented ? scannerCoordinates : 0;
    const Affine affine{geometry.spacing.x * geometry.xDirection,
                        geometry.spacing.y * geometry.yDirection, step, origin};
    setQform(header, affine);
    setSform(header, affine);
    return header;
}

NiftiGeometry withBothForms(NiftiGeometry header) {
    if (header.qformCode <= 0 && header.sformCode > 0 && spansSpace(affineOfSform(header))) {
        setQform(header, affineOfSform(header));
        header.qformCode = header.sformCode;
    } else if (header.sformCode <= 0 && header.qformCode > 0) {
        Affine affine = affineOfQform(header);
        for (int axis = 0; axis < 3; ++axis) {
            const double size = std::abs(header.pixdim[axis + 1]);
            if (size > 0) affine[axis] = size * affine[axis];
        }
        setSform(header, affine);
        header.sformCode = header.qformCode;
    }
    return header;
}

double statedPhaseStepMs(const NiftiGeometry& header) {
    const int unit = header.units & timeBits;
    const double step = header.pixdim[4] * (unit == Seconds ? 1000.0 : unit == Milliseconds);
    // Writers that do not know the time put a 1 here.
    return step > 1 && step < 1000 ? step : 0;
}

std::string slicePositionsComment(const Geometry& geometry) {
    std::string comment(positionsTitle);
    const Vector3 step = geometry.sliceStep();
    bool even = true;
    double slice = 0;
    for (const PatientPoint& at : geometry.origins) {
        even &= length(at - (geometry.origins[0] + slice++ * step)) < positionToleranceMm;
        comment += concat(" ", fixed(at.x, 4), " ", fixed(at.y, 4), " ", fixed(at.z, 4));
    }
    return even ? "" : comment;
}

void applySlicePositions(std::string_view comment, Geometry& geometry) {
    constexpr std::size_t longestPosition = 64;
    if (!comment.starts_with(positionsTitle) ||
        comment.size() > longestPosition * (geometry.origins.size() + 1))
        return;
    std::vector<double> numbers;
    for (const std::string& word : split(comment.substr(positionsTitle.size()), ' ')) {
        const auto number = parseNumber(word);
        if (number && std::abs(*number) < 1e6) numbers.push_back(*number);
    }
    if (geometry.origins.size() < 3 || numbers.size() != 3 * geometry.origins.size()) return;
    std::vector<PatientPoint> origins;
    std::vector<double> gaps;
    for (std::size_t i = 0; i < numbers.size(); i += 3) {
        const PatientPoint at{numbers[i], numbers[i + 1], numbers[i + 2]};
        if (i > 0) gaps.push_back(std::abs(dot(at - origins.back(), geometry.normal())));
        origins.push_back(at);
    }
    // Another program may have moved the image and kept the comment.
    if (length(origins.front() - geometry.origins.front()) > positionToleranceMm ||
        length(origins.back() - geometry.origins.back()) > positionToleranceMm ||
        median(gaps) <= 0) {
        return;
    }
    geometry.origins = origins;
    geometry.spacing.z = median(gaps);
}

}  // namespace myofield::io
