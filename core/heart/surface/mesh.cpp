#include "core/heart/surface/mesh.hpp"

namespace myofield::surface {
namespace {

/// Corner `c` of a cell lies at (c & 1, c >> 1 & 1, c >> 2).
Vector3 cornerOffset(int corner) {
    return {static_cast<double>(corner & 1), static_cast<double>(corner >> 1 & 1),
            static_cast<double>(corner >> 2)};
}

/// The mean of the middles of the cell's edges that join an inside corner to an outside one.
Vector3 vertexWithinCell(unsigned inside) {
    Vector3 sum;
    int crossings = 0;
    for (int corner = 0; corner < 8; ++corner) {
        for (const int other : {corner | 1, corner | 2, corner | 4}) {
            if ((inside >> corner & 1) == (inside >> other & 1)) continue;
            sum = sum + cornerOffset(corner) + cornerOffset(other);
            ++crossings;
        }
    }
    return 0.5 / crossings * sum;
}

void addQuad(Mesh& mesh, std::array<int, 4> ring, bool forwards) {
    if (!forwards) std::swap(ring[1], ring[3]);
    mesh.triangles.push_back({ring[0], ring[1], ring[2]});
    mesh.triangles.push_back({ring[0], ring[2], ring[3]});
}

void relax(Mesh& mesh, double share) {
    std::vector<Vector3> pull(mesh.vertices.size());
    std::vector<int> neighbours(mesh.vertices.size());
    for (const auto& triangle : mesh.triangles) {
        for (int i = 0; i < 3; ++i) {
            const int from = triangle[i];
            pull[from] = pull[from] + (mesh.vertices[triangle[(i + 1) % 3]] - mesh.vertices[from]);
            ++neighbours[from];
        }
    }
    for (std::size_t i = 0; i < pull.size(); ++i) {
        mesh.vertices[i] = mesh.vertices[i] + share / std::max(neighbours[i], 1) * pull[i];
    }
}

}  // namespace

std::vector<Vector3> Mesh::normals() const {
    std::vector<Vector3> sums(vertices.size());
    for (const auto& triangle : triangles) {
        const Vector3 first = vertices[triangle[0]];
        const Vector3 area = cross(vertices[triangle[1]] - first, vertices[triangle[2]] - first);
        for (const int vertex : triangle) sums[vertex] = sums[vertex] + area;
    }
    for (Vector3& sum : sums) sum = length(sum) > 0 ? normalised(sum) : Vector3{0, 0, 1};
    return sums;
}

double Mesh::volume() const {
    double sum = 0;
    for (const auto& t : triangles)
        sum += dot(vertices[t[0]], cross(vertices[t[1]], vertices[t[2]]));
    return sum / 6;
}

Mesh extractSurface(const LabelVolume& mask, Spacing spacing) {
    Mesh mesh;
    // Cell (x, y, z) has the voxel (x, y, z) as its last corner. Beyond the volume is outside.
    Image<int> cells(mask.columns() + 1, mask.rows() + 1);
    Image<int> below = cells;
    const std::vector<std::uint8_t> blank(mask.columns());
    const auto rowAt = [&](int y, int z) {
        const bool exists = y >= 0 && z >= 0 && y < mask.rows() && z < mask.slices();
        return exists ? mask.frame(z).row(y) : blank.data();
    };
    for (int z = 0; z <= mask.slices(); ++z) {
        std::swap(cells, below);
        for (int y = 0; y <= mask.rows(); ++y) {
            const std::array rows{rowAt(y - 1, z - 1), rowAt(y, z - 1), rowAt(y - 1, z),
                                  rowAt(y, z)};
            unsigned inside = 0;
            for (int x = 0; x <= mask.columns(); ++x) {
                inside = inside >> 1 & 0x55U;
                for (int i = 0; i < 4 && x < mask.columns(); ++i) {
                    inside |= (rows[i][x] != 0 ? 2U : 0U) << 2 * i;
                }
                if (inside == 0 || inside == 0xFFU) continue;
                const Vector3 within = vertexWithinCell(inside);
                const int own = cells(x, y) = static_cast<int>(mesh.vertices.size());
                mesh.vertices.push_back({(x - 1 + within.x) * spacing.x,
                                         (y - 1 + within.y) * spacing.y,
                                         (z - 1 + within.z) * spacing.z});
                // The three edges that leave the cell's first corner.
                const bool first = (inside & 1) != 0;
                if (first != ((inside & 2) != 0)) {
                    addQuad(mesh, {own, cells(x, y - 1), below(x, y - 1), below(x, y)}, first);
                }
                if (first != ((inside & 4) != 0)) {
                    addQuad(mesh, {own, below(x, y), below(x - 1, y), cells(x - 1, y)}, first);
                }
                if (first != ((inside & 16) != 0)) {
                    addQuad(mesh, {own, cells(x - 1, y), cells(x - 1, y - 1), cells(x, y - 1)},
                            first);
                }
            }
        }
    }
    return mesh;
}

void smooth(Mesh& mesh, int passes) {
    for (int pass = 0; pass < passes; ++pass) {
        relax(mesh, 0.6);
        relax(mesh, -0.62);
    }
}

}  // namespace myofield::surface
