#include "core/heart/surface/patient_surface.hpp"

#include <bit>

#include "core/base/labelled_region.hpp"
#include "core/base/masks.hpp"

namespace myofield::surface {
namespace {

constexpr int smoothingPasses = 12;
constexpr long mostLayersPerSlice = 12;
/// Programs weld equal vertices, which would join the shells of labels that touch.
constexpr double insetMm = 0.01;

/// The voxels whose label lies from `low` to `high`, with `layers` planes for each slice.
LabelVolume interpolated(const LabelVolume& labels, int low, int high, int layers,
                         Spacing spacing) {
    std::vector<Image<float>> depths(labels.slices());
    for (int slice = 0; slice < labels.slices(); ++slice) {
        Mask mask(labels.frame(slice));
        for (std::uint8_t& value : mask) value = value >= low && value <= high;
        if (countInside(mask) > 0) depths[slice] = signedDistance(mask, spacing);
    }
    LabelVolume fine({labels.columns(), labels.rows(), labels.slices() * layers});
    for (int plane = 0; plane < fine.slices(); ++plane) {
        const int slice = plane / layers;
        const Image<float>& own = depths[slice];
        const double offset = (plane % layers + 0.5) / layers - 0.5;
        const int beside = std::clamp(slice + (offset < 0 ? -1 : 1), 0, labels.slices() - 1);
        const Image<float>& other = depths[beside].empty() ? own : depths[beside];
        for (std::size_t i = 0; i < own.size(); ++i) {
            fine.frame(plane).data[i] = own[i] + std::abs(offset) * (other[i] - own[i]) > 0;
        }
    }
    return fine;
}

/// Whether a cell of eight voxels pinches the surface: two of one kind meet only along an edge, or
/// only at the middle. Bit `c` is the voxel at (c & 1, c >> 1 & 1, c >> 2).
bool pinches(unsigned cell) {
    for (const auto& [a, b, c, d] : {std::array{0, 1, 3, 2},
                                     {4, 5, 7, 6},
                                     {0, 1, 5, 4},
                                     {2, 3, 7, 6},
                                     {0, 2, 6, 4},
                                     {1, 3, 7, 5}}) {
        const unsigned diagonal = 1U << a | 1U << c;
        const unsigned across = 1U << b | 1U << d;
        const unsigned face = cell & (diagonal | across);
        if (face == diagonal || face == across) return true;
    }
    const unsigned fewer = std::popcount(cell) > 4 ? ~cell & 0xFFU : cell;
    return fewer == 0x81 || fewer == 0x42 || fewer == 0x24 || fewer == 0x18;
}

/// Fills each cell that pinches, until none does. The surface is then a manifold.
void fillPinches(LabelVolume& mask) {
    for (bool changed = true; changed;) {
        changed = false;
        for (int z = 0; z < mask.slices(); ++z) {
            for (int y = 0; y < mask.rows(); ++y) {
                for (int x = 0; x < mask.columns(); ++x) {
                    const auto corner = [&](int c) -> std::uint8_t& {
                        return mask(std::min(x + (c & 1), mask.columns() - 1),
                                    std::min(y + (c >> 1 & 1), mask.rows() - 1),
                                    std::min(z + (c >> 2), mask.slices() - 1));
                    };
                    unsigned cell = 0;
                    for (int c = 0; c < 8; ++c) cell |= unsigned{corner(c)} << c;
                    if (cell == 0 || cell == 0xFFU || !pinches(cell)) continue;
                    for (int c = 0; c < 8; ++c) corner(c) = 1;
                    changed = true;
                }
            }
        }
    }
}

/// Between and beyond the slices, so that uneven gaps and shifts stay true.
PatientPoint placeInPatient(const Geometry& geometry, ImagePoint point, double slice) {
    const int last = static_cast<int>(geometry.origins.size()) - 1;
    const int below = std::clamp(static_cast<int>(std::floor(slice)), 0, last);
    Vector3 step = geometry.sliceStep();
    step = geometry.spacing.z / std::abs(dot(step, geometry.normal())) * step;
    if (slice > 0 && below < last) step = geometry.origins[below + 1] - geometry.origins[below];
    return geometry.toPatient(point, below) + (slice - below) * step;
}

}  // namespace

Mesh patientSurface(const LabelVolume& labels, int phase, std::uint8_t label,
                    const Geometry& geometry) {
    const Region region = labelledRegion(labels.copyOfPhase(phase), 1);
    if (region.empty()) return {};
    LabelVolume part({region.columns, region.rows, labels.slices()});
    for (int slice = 0; slice < labels.slices(); ++slice) {
        part.setFrame(slice, 0, crop(labels.frame(slice, phase), region));
    }
    const Spacing spacing = geometry.spacing;
    const auto layers = static_cast<int>(std::clamp(
        std::lround(spacing.z / std::max(spacing.x, spacing.y)), 1L, mostLayersPerSlice));
    // Rings that narrow towards the apex hardly overlap, but the discs that bound them do.
    const bool wall = label == LvMyocardium;
    LabelVolume fine = interpolated(part, label, wall ? int{LvCavity} : label, layers, spacing);
    if (wall) {
        const LabelVolume cavity = interpolated(part, LvCavity, LvCavity, layers, spacing);
        std::ranges::transform(fine, cavity, fine.begin(), std::greater());
    }
    fillPinches(fine);

    Mesh mesh = extractSurface(fine, {1, 1, 1});
    smooth(mesh, smoothingPasses);
    for (Vector3& at : mesh.vertices) {
        at = placeInPatient(geometry, {region.x + at.x, region.y + at.y},
                            (at.z + 0.5) / layers - 0.5) -
             PatientPoint{};
    }
    if (dot(geometry.sliceStep(), geometry.normal()) < 0) {
        for (auto& triangle : mesh.triangles) std::swap(triangle[1], triangle[2]);
    }
    const std::vector<Vector3> normals = mesh.normals();
    for (std::size_t i = 0; i < normals.size(); ++i) {
        mesh.vertices[i] = mesh.vertices[i] - insetMm * normals[i];
    }
    return mesh;
}

}  // namespace myofield::surface
