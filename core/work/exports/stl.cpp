#include "core/base/error.hpp"
#include "core/formats/files/bytes.hpp"
#include "core/heart/surface/patient_surface.hpp"
#include "core/work/exports/encoders.hpp"

namespace myofield::exports {
namespace {

constexpr std::size_t stlTitleBytes = 80;

void appendFacets(std::string& bytes, const surface::Mesh& mesh) {
    for (const auto& triangle : mesh.triangles) {
        const Vector3 a = mesh.vertices[triangle[0]];
        const Vector3 b = mesh.vertices[triangle[1]];
        const Vector3 c = mesh.vertices[triangle[2]];
        const Vector3 area = cross(b - a, c - a);
        for (const Vector3 v : {length(area) > 0 ? normalised(area) : area, a, b, c}) {
            for (const double mm : {v.x, v.y, v.z}) io::appendBytes(bytes, static_cast<float>(mm));
        }
        io::appendBytes<std::uint16_t>(bytes, 0);
    }
}

}  // namespace

File makeStl(const Request& request, const std::string&) {
    const bool heart = request.content == Content::Heart;
    if (request.label && !heart) fail("a mask has no labels to choose from");
    const LabelVolume labels = finalLabels(request);
    const int phase = chosenPhase(request);
    // 3D Slicer reads the coordinate system from the title.
    std::string bytes = concat("Myofield, phase ", phase, ", millimetres, SPACE=LPS");
    bytes.resize(stlTitleBytes + sizeof(std::uint32_t), ' ');
    std::size_t facets = 0;
    for (const LabelInfo& info : labelTable) {
        const Label label = info.label;
        if (label != request.label.value_or(label) || (!heart && label != 1)) continue;
        const surface::Mesh mesh =
            surface::patientSurface(labels, phase, label, request.work.stack->geometry);
        appendFacets(bytes, mesh);
        facets += mesh.triangles.size();
    }
    if (facets == 0) fail("that structure is not labelled in phase ", phase);
    io::storeBytes(&bytes[stlTitleBytes], static_cast<std::uint32_t>(facets));
    return {std::move(bytes)};
}

}  // namespace myofield::exports
