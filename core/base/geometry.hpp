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
    /// The file's axis, from 0 to 2, that runs across the slices. In memory the slices are always
    /// third, and x and y are the file's other two axes in their order.
    int sliceAxis = 2;
    bool operator==(const NiftiGeometry&) const = default;
};

/// The size of one image, and where its pixels lie in the patient.
struct ImageGrid {
    int columns = 0;
    int rows = 0;
    Spacing spacing;      ///< z is only what the header claims
    PatientPoint origin;  ///< of the first pixel
    Vector3 xDirection{1, 0, 0};
    Vector3 yDirection{0, 1, 0};

    Vector3 normal() const { return cross(xDirection, yDirection); }
    PatientPoint centre() const { return toPatient({(columns - 1) / 2.0, (rows - 1) / 2.0}); }
    PatientPoint toPatient(ImagePoint point) const;
    /// The projection of `point` onto the image.
    ImagePoint toImage(PatientPoint point) const;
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
    /// The axis of the input's own array that runs across the slices.
    int sliceAxis() const { return nifti ? nifti->sliceAxis : 2; }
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
