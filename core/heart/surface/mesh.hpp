#pragma once

#include <array>
#include <vector>

#include "core/base/points.hpp"
#include "core/base/volume.hpp"

namespace myofield::surface {

/// A closed surface. Vertices are in millimetres along the volume's own axes, from the centre of
/// its first voxel.
struct Mesh {
    std::vector<Vector3> vertices;
    std::vector<std::array<int, 3>> triangles;  ///< anticlockwise, seen from outside

    /// Outwards and of unit length, one for each vertex.
    std::vector<Vector3> normals() const;
    /// What the surface encloses, in cubic millimetres.
    double volume() const;
};

/// The boundary of the voxels of a one-phase mask that are not zero, by surface nets: a vertex in
/// each cell of eight voxels that the boundary crosses, and two triangles for each voxel face.
Mesh extractSurface(const LabelVolume& mask, Spacing spacing);

/// Evens out the steps of the voxels with Taubin's filter, which hardly shrinks the surface.
void smooth(Mesh& mesh, int passes);

}  // namespace myofield::surface
