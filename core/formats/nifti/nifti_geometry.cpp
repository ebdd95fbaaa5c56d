#include "core/formats/nifti/nifti_geometry.hpp"

#include <nifti2_io.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/statistics.hpp"
#include "core/formats/nifti/nifti_axes.hpp"

namespace myofield::io {
namespace {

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

/// With steps of unit length.
Affine affineOfQform(const NiftiGeometry& header) {
    const auto [b, c, d] = header.quaternion;
    const auto [x, y, z] = header.qoffset;
    const nifti_dmat44 matrix =
        nifti_quatern_to_dmat44(b, c, d, x, y, z, 1, 1, 1, header.pixdim[0]);
    Affine affine;
    for (int i = 0; i < 4; ++i) {
        affine[i] = otherConvention({matrix.m[0][i], matrix.m[1][i], matrix.m[2][i]});
    }
    return affine;
}

bool spansSpace(const Affine& affine) {
    const Vector3 normal = cross(normalised(affine[0]), normalised(affine[1]));
    return std::abs(dot(normal, normalised(affine[2]))) > 0.01 && std::isfinite(length(affine[3]));
}

/// A qform takes its scale from pixdim, and its third axis runs along the normal.
void setQform(NiftiGeometry& header, const Affine& affine) {
    const Vector3 normal = normalised(cross(affine[0], affine[1]));
    const Vector3 x = normalised(affine[0]);
    const std::array axes{x, cross(normal, x), normal};
    nifti_dmat44 rotation{};
    for (int i = 0; i < 3; ++i) {
        const Vector3 axis = otherConvention(axes[i]);
        rotation.m[0][i] = axis.x;
        rotation.m[1][i] = axis.y;
        rotation.m[2][i] = axis.z;
    }
    Vector3 quaternion;
    nifti_dmat44_to_quatern(rotation, &quaternion.x, &quaternion.y, &quaternion.z, nullptr, nullptr,
                            nullptr, nullptr, nullptr, nullptr, nullptr);
    header.pixdim[0] = dot(affine[2], normal) < 0 ? -1 : 1;
    header.quaternion = asFloats(quaternion);
    header.qoffset = asFloats(otherConvention(affine[3]));
}

void setSform(NiftiGeometry& header, const Affine& affine) {
    for (int i = 0; i < 4; ++i) {
        const auto column = asFloats(otherConvention(affine[i]));
        for (int row = 0; row < 3; ++row) header.sform[4 * row + i] = column[row];
    }
}

bool isUnit(double size) {
    return std::abs(size - 1) < 1e-3;
}

/// The voxel's sides in the header's units: pixdim, or the sform's where pixdim has lost them.
/// A side that neither gives is 0.
std::array<double, 3> voxelSides(const NiftiGeometry& header, std::vector<std::string>& warnings) {
    std::array<double, 3> sides{};
    for (int axis = 0; axis < 3; ++axis) sides[axis] = std::abs(header.pixdim[axis + 1]);
    const Affine affine = affineOfSform(header);
    if (header.sformCode <= 0 || !spansSpace(affine)) return sides;
    bool recovered = false;
    bool contradicted = false;
    for (int axis = 0; axis < 3; ++axis) {
        // Along a sheared axis, writers put either the step's length or the gap between planes.
        const double step = length(affine[axis]);
        const Vector3 across = normalised(cross(affine[(axis + 1) % 3], affine[(axis + 2) % 3]));
        const double gap = std::abs(dot(affine[axis], across));
        const bool agrees = sides[axis] > 0.98 * gap && sides[axis] < 1.02 * step;
        if (agrees || isUnit(step) || step > 1e3) continue;
        if (sides[axis] == 0 || isUnit(sides[axis])) {
            sides[axis] = step > 2 * length(affine[(axis + 1) % 3]) ? gap : step;
            recovered = true;
        } else {
            contradicted = true;
        }
    }
    if (recovered)
        warnings.emplace_back("The voxel size is lost from pixdim; the sform's is used.");
    if (contradicted) {
        warnings.emplace_back("The sform and pixdim give different voxel sizes; pixdim is used.");
    }
    return sides;
}

/// Writers often leave the unit as it was, so a size that no scanner has corrects it.
double millimetresPerUnit(const NiftiGeometry& header, const std::array<double, 3>& sides,
                          std::vector<std::string>& warnings) {
    const int unit = XYZT_TO_SPACE(header.units);
    const double finest = std::min(sides[0], sides[1]);
    if (unit == NIFTI_UNITS_MICRON) return 0.001;
    if (unit == NIFTI_UNITS_METER) {
        if (finest < 0.1) return 1000;
        warnings.emplace_back("The header says metres, but its voxel size is in millimetres.");
        return 1;
    }
    if (!(finest > 0.0004 && finest < 0.004)) return 1;
    warnings.emplace_back("The voxel size is in metres, though the header does not say so.");
    return 1000;
}

/// The axis whose voxels are few, and much longer than the others or no shorter.
int sliceAxisOf(const Extent& stored, const std::array<double, 3>& sides) {
    constexpr int smallestImage = 32;
    const std::array counts{stored.columns, stored.rows, stored.slices};
    for (const int axis : {0, 1}) {
        const int fewestOther = std::min(counts[1 - axis], counts[2]);
        const double longestOther = std::max(sides[1 - axis], sides[2]);
        const bool thick = sides[axis] > 1.5 * longestOther && counts[axis] < fewestOther;
        const bool flat = sides[axis] >= 0.99 * longestOther && fewestOther >= smallestImage &&
                          4 * counts[axis] <= fewestOther;
        if (thick || flat) return axis;
    }
    return 2;
}

}  // namespace

Geometry fromNiftiGeometry(NiftiGeometry header, const Extent& stored, std::optional<int> sliceAxis,
                           std::vector<std::string>& warnings) {
    const std::array<double, 3> sides = voxelSides(header, warnings);
    const double toMm = millimetresPerUnit(header, sides, warnings);
    header.sliceAxis = sliceAxis.value_or(sliceAxisOf(stored, sides));
    const std::array<int, 3> axes = fileAxes(header.sliceAxis);
    const int slices = extentInMemory(stored, header.sliceAxis).slices;
    const auto along = [&](int axis) {
        const double mm = sides[axis] * toMm;
        if (mm == 0) {
            if (axis != header.sliceAxis || slices > 1) {
                warnings.push_back(concat("pixdim[", axis + 1, "] is zero: 1 mm is assumed"));
            }
            return 1.0;
        }
        if (!(mm >= 1e-6 && mm <= 1e5)) fail("a voxel size (pixdim) of ", mm, " mm is not valid");
        return mm;
    };
    Geometry geometry = Geometry::regular({along(axes[0]), along(axes[1]), along(axes[2])}, slices);
    geometry.nifti = header;

    Affine affine = affineOfSform(header);
    if (header.sformCode <= 0 || !spansSpace(affine)) {
        affine = affineOfQform(header);
        if (header.qformCode <= 0 || !spansSpace(affine)) return geometry;
    }
    affine = {affine[axes[0]], affine[axes[1]], affine[axes[2]], affine[3]};
    if (!spansSpace(affine)) return geometry;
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
    header.units = NIFTI_UNITS_MM | (phaseStepMs > 0 ? NIFTI_UNITS_MSEC : 0);
    header.qformCode = header.sformCode = geometry.oriented ? NIFTI_XFORM_SCANNER_ANAT : 0;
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

std::string phaseStepNote(bool known) {
    return known ? "myofield: pixdim[4] is the phase step" : "myofield: the phase step is unknown";
}

double statedPhaseStepMs(const NiftiGeometry& header, const std::string& description, int phases) {
    const int unit = XYZT_TO_TIME(header.units);
    const double step =
        header.pixdim[4] * (unit == NIFTI_UNITS_SEC ? 1000.0 : unit == NIFTI_UNITS_MSEC);
    // Writers that do not know the time put a 1 here.
    if (!(step > 1 && step < 1000) || description == phaseStepNote(false)) return 0;
    if (description == phaseStepNote(true)) return step;
    // dcm2niix stores the repetition time, and starts its description with "TE=" or "Time=".
    if (description.starts_with("TE=") || description.find("Time=") != std::string::npos ||
        description.find("dcm2nii") != std::string::npos) {
        return 0;
    }
    // Elsewhere, only a step that a cine could have is believed. Repetition times are shorter.
    const double span = step * phases;
    return (step >= 15 && step <= 150) || (span >= 400 && span <= 2400) ? step : 0;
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
