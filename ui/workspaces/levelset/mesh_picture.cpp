#include "ui/workspaces/levelset/mesh_picture.hpp"

#include <limits>

#include "ui/widgets/theme.hpp"

namespace myofield::ui {
namespace {

/// Added to the light of a mesh's second part, which is otherwise at most 1.
constexpr float secondPartLight = 4;

struct ProjectedVertex {
    float x = 0;
    float y = 0;
    float nearness = 0;
    float light = 0;
};

std::vector<ProjectedVertex> projectVertices(const ShadedMesh& shaded, const Orbit& orbit,
                                             QSize size) {
    const Vector3 right{std::cos(orbit.turn), std::sin(orbit.turn), 0};
    const Vector3 toEye{std::sin(orbit.turn) * std::cos(orbit.tilt),
                        -std::cos(orbit.turn) * std::cos(orbit.tilt), std::sin(orbit.tilt)};
    const Vector3 up = cross(toEye, right);
    const Vector3 toLamp = normalised(toEye + 0.5 * up - 0.4 * right);
    const double scale = 0.48 * orbit.zoom * std::min(size.width(), size.height()) / shaded.radius;
    std::vector<ProjectedVertex> projected(shaded.normals.size());
    for (std::size_t i = 0; i < projected.size(); ++i) {
        const Vector3 offset = shaded.mesh.vertices[i] - shaded.centre;
        const double nearness = dot(offset, toEye) / shaded.radius;
        // Far parts are dimmer, which tells a fold from a ridge.
        const double light =
            (0.22 + 0.78 * std::max(dot(shaded.normals[i], toLamp), 0.0)) * (0.7 + 0.3 * nearness);
        projected[i] = {static_cast<float>(size.width() / 2.0 + scale * dot(offset, right)),
                        static_cast<float>(size.height() / 2.0 - scale * dot(offset, up)),
                        static_cast<float>(nearness), static_cast<float>(light)};
        if (static_cast<int>(i) >= shaded.secondPartFrom) projected[i].light += secondPartLight;
    }
    return projected;
}

/// Twice the area of the triangle that (x, y) makes with an edge; positive if it faces the eye.
float facingArea(const ProjectedVertex& a, const ProjectedVertex& b, float x, float y) {
    return (a.y - y) * (b.x - x) - (a.x - x) * (b.y - y);
}

/// Keeps the nearest surface at each pixel.
void rasteriseTriangle(const ProjectedVertex& a, const ProjectedVertex& b, const ProjectedVertex& c,
                       Image<float>& nearness, Image<float>& light) {
    const float area = facingArea(a, b, c.x, c.y);
    if (!(area > 0)) return;
    const int left = std::max(0, static_cast<int>(std::ceil(std::min({a.x, b.x, c.x}))));
    const int top = std::max(0, static_cast<int>(std::ceil(std::min({a.y, b.y, c.y}))));
    const int right = std::min(light.columns() - 1, static_cast<int>(std::max({a.x, b.x, c.x})));
    const int bottom = std::min(light.rows() - 1, static_cast<int>(std::max({a.y, b.y, c.y})));
    constexpr float seam = -1e-4F;
    for (int y = top; y <= bottom; ++y) {
        for (int x = left; x <= right; ++x) {
            const float ofA = facingArea(b, c, x, y) / area;
            const float ofB = facingArea(c, a, x, y) / area;
            const float ofC = 1 - ofA - ofB;
            const float here = ofA * a.nearness + ofB * b.nearness + ofC * c.nearness;
            if (std::min({ofA, ofB, ofC}) < seam || here <= nearness(x, y)) continue;
            nearness(x, y) = here;
            light(x, y) = ofA * a.light + ofB * b.light + ofC * c.light;
        }
    }
}

}  // namespace

ShadedMesh::ShadedMesh(surface::Mesh from) : mesh(std::move(from)), normals(mesh.normals()) {
    const double share = 1 / static_cast<double>(std::max<std::size_t>(mesh.vertices.size(), 1));
    for (const Vector3& vertex : mesh.vertices) centre = centre + share * vertex;
    radius = std::numeric_limits<float>::epsilon();
    for (const Vector3& vertex : mesh.vertices) radius = std::max(radius, length(vertex - centre));
}

QImage meshPicture(const ShadedMesh& shaded, const Orbit& orbit, QSize size, const QColor& colour,
                   const QColor& secondColour) {
    const std::vector<ProjectedVertex> projected = projectVertices(shaded, orbit, size);
    Image<float> nearness(size.width(), size.height(), -2);
    Image<float> light(size.width(), size.height(), -1);
    for (const auto& t : shaded.mesh.triangles) {
        rasteriseTriangle(projected[t[0]], projected[t[1]], projected[t[2]], nearness, light);
    }
    QImage picture(size, QImage::Format_RGB32);
    const QRgb backdrop = colours::backdrop.rgb();
    const QRgb first = colour.rgb();
    const QRgb second = secondColour.rgb();
    for (int y = 0; y < size.height(); ++y) {
        auto* line = reinterpret_cast<QRgb*>(picture.scanLine(y));
        for (int x = 0; x < size.width(); ++x) {
            const bool inSecond = light(x, y) > secondPartLight / 2;
            const QRgb full = inSecond ? second : first;
            const float lit = std::min(light(x, y) - (inSecond ? secondPartLight : 0), 1.0F);
            line[x] =
                lit < 0 ? backdrop : qRgb(lit * qRed(full), lit * qGreen(full), lit * qBlue(full));
        }
    }
    return picture;
}

}  // namespace myofield::ui
