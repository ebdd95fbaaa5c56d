#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/base/points.hpp"

namespace myofield {

/// The spatial fields of a NIfTI input's header, which every NIfTI output repeats unchanged.
struct NiftiGeometry {
    std::array<float, 5> pixdim{};
    int units = 0;
    int qformCode = 0;
    int sformCode = 0;
    std::array<float, 3> quaternion{};
    std::array<float, 3> qoffset{};
    std::array<float, 12> sform{};
    bool operator==(const NiftiGeometry&) const = default;
};

/// Where a stack's voxels lie in the patient.
struct Geometry {
    Spacing spacing;                    ///< z is the median step between slices
    Vector3 xDirection{1, 0, 0};        ///< along a row, unit length
    Vector3 yDirection{0, 1, 0};        ///< down a column, unit length
    std::vector<PatientPoint> origins;  ///< each slice's first pixel; steps may be uneven
    bool oriented = false;              ///< false where the input gave no orientation
    std::optional<NiftiGeometry> nifti;

    /// Evenly spaced slices along the patient axes, not marked as oriented.
    static Geometry regular(Spacing spacing, int slices);

    Vector3 normal() const { return cross(xDirection, yDirection); }
    /// The mean offset from one slice to the next.
    Vector3 sliceStep() const;
    PatientPoint toPatient(ImagePoint point, int slice) const;
    /// The projection of `point` onto that slice.
    ImagePoint toImage(PatientPoint point, int slice) const;
    /// The thickness that a slice stands for in a volume: half-way to each of its neighbours.
    double slabMm(int slice) const;
    double voxelMl(int slice) const { return spacing.x * spacing.y * slabMm(slice) / 1000; }
};

}  // namespace myofield
