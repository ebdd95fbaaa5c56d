#include "core/base/error.hpp"
#include "core/formats/files/compression.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/formats/nifti/nifti_axes.hpp"
#include "core/formats/nifti/nifti_geometry.hpp"
#include "core/formats/nifti/nifti_header.hpp"

namespace myofield::io {
namespace {

void requireNiftiName(const std::string& path) {
    if (!hasExtension(path, ".nii") && !hasExtension(path, ".nii.gz")) {
        fail("cannot write ", path, ": the name of a NIfTI file must end in .nii or .nii.gz");
    }
}

template <class T>
NiftiHeader headerFor(const Volume<T>& volume, const Geometry& geometry, double phaseStepMs) {
    if (volume.empty() || static_cast<int>(geometry.origins.size()) != volume.slices()) {
        fail("a volume of ", toText(volume.extent()), " does not fit a geometry of ",
             geometry.origins.size(), " slices");
    }
    const Extent stored = permuted(volume.extent(), memoryAxes(geometry.sliceAxis()));
    return {.dim = {stored.phases > 1 ? 4 : 3, stored.columns, stored.rows, stored.slices,
                    stored.phases, 1, 1, 1},
            .datatype = sizeof(T) == 1 ? NiftiHeader::UInt8 : NiftiHeader::Float32,
            .geometry = toNiftiGeometry(geometry, phaseStepMs),
            .description = stored.phases > 1 ? phaseStepNote(phaseStepMs > 0) : ""};
}

template <class T>
std::string assemble(const std::string& path, const NiftiHeader& header, const Volume<T>& volume,
                     const Geometry& geometry) {
    requireNiftiName(path);
    std::string bytes = formatNiftiHeader(header, slicePositionsComment(geometry));
    const int axis = geometry.sliceAxis();
    const Volume<T> turned = axis == 2 ? Volume<T>() : permuted(volume, memoryAxes(axis));
    const T* voxels = axis == 2 ? volume.data() : turned.data();
    bytes.append(reinterpret_cast<const char*>(voxels), volume.size() * sizeof(T));
    if (hasExtension(path, ".gz")) return gzipped(bytes);
    return bytes;
}

/// ITK reads no sheared grid, and wants a field's qform and sform to agree.
Geometry withoutShear(Geometry geometry) {
    if (geometry.nifti) return geometry;
    const Vector3 normal = normalised(geometry.normal());
    const PatientPoint first = geometry.origins.at(0);
    for (PatientPoint& at : geometry.origins) at = first + dot(at - first, normal) * normal;
    return geometry;
}

}  // namespace

void checkNiftiOutput(const std::string& path) {
    checkWritable(path);
    requireNiftiName(path);
}

double phaseStepMs(const Stack& stack) {
    const std::vector<double>& times = stack.phaseTimesMs;
    if (times.size() < 2) return 0;
    return (times.back() - times.front()) / static_cast<double>(times.size() - 1);
}

std::string encodeNifti(const std::string& path, const Volume<float>& volume,
                        const Geometry& geometry, double phaseStepMs) {
    return assemble(path, headerFor(volume, geometry, phaseStepMs), volume, geometry);
}

std::string encodeNifti(const std::string& path, const LabelVolume& labels,
                        const Geometry& geometry, double phaseStepMs) {
    NiftiHeader header = headerFor(labels, geometry, phaseStepMs);
    header.intent = NiftiHeader::Labels;
    return assemble(path, header, labels, geometry);
}

void writeNifti(const std::string& path, const Volume<float>& volume, const Geometry& geometry,
                double phaseStepMs) {
    writeFile(path, encodeNifti(path, volume, geometry, phaseStepMs));
}

void writeNifti(const std::string& path, const LabelVolume& labels, const Geometry& geometry,
                double phaseStepMs) {
    writeFile(path, encodeNifti(path, labels, geometry, phaseStepMs));
}

std::string encodeDisplacement(const std::string& path, const Volume<float>& x,
                               const Volume<float>& y, const Volume<float>& z,
                               const Geometry& geometry) {
    if (x.phases() != 1 || y.extent() != x.extent() || (!z.empty() && z.extent() != x.extent())) {
        fail("the components of a displacement field must be of one size and one phase");
    }
    const Geometry grid = withoutShear(geometry);
    NiftiHeader header = headerFor(x, grid, 0);
    header.geometry = withBothForms(header.geometry);
    header.dim[0] = 5;
    header.dim[5] = 3;
    header.intent = NiftiHeader::Displacements;

    const Vector3 alongX = grid.spacing.x * grid.xDirection;
    const Vector3 alongY = grid.spacing.y * grid.yDirection;
    const Vector3 alongZ = grid.sliceStep();
    const std::size_t count = x.size();
    Volume<float> field({x.columns(), x.rows(), x.slices(), 3});
    for (std::size_t i = 0; i < count; ++i) {
        const Vector3 mm = x[i] * alongX + y[i] * alongY + (z.empty() ? 0 : z[i]) * alongZ;
        // Under this intent the components are RAS, which ITK turns back into LPS.
        field[i] = static_cast<float>(-mm.x);
        field[count + i] = static_cast<float>(-mm.y);
        field[2 * count + i] = static_cast<float>(mm.z);
    }
    return assemble(path, header, field, grid);
}

}  // namespace myofield::io
