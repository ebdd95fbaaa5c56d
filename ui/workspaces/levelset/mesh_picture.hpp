#pragma once

#include <QImage>

#include <climits>

#include "core/heart/surface/mesh.hpp"

namespace myofield::ui {

/// A mesh with what drawing it needs.
struct ShadedMesh {
    ShadedMesh() = default;
    explicit ShadedMesh(surface::Mesh from);

    surface::Mesh mesh;
    std::vector<Vector3> normals;
    Vector3 centre;
    double radius = 1;
    int secondPartFrom = INT_MAX;  ///< the vertices from this one on take the second colour
};

/// With no turn and no tilt, the slices are stacked upwards and x runs to the right.
struct Orbit {
    double turn = 0.5;  ///< radians about the slices' axis
    double tilt = 0.4;  ///< radians above the slices' plane
    double zoom = 1;
};

/// Draws it with a depth buffer on the CPU, so that it needs no OpenGL.
QImage meshPicture(const ShadedMesh& shaded, const Orbit& orbit, QSize size, const QColor& colour,
                   const QColor& secondColour = {});

}  // namespace myofield::ui
