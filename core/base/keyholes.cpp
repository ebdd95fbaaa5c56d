#include "core/base/keyholes.hpp"

#include <algorithm>

#include "core/base/contours.hpp"

namespace myofield {
namespace {

bool surrounds(const Contour& contour, ImagePoint point) {
    bool inside = false;
    ImagePoint from = contour.back();
    for (const ImagePoint to : contour) {
        if ((from.y <= point.y) != (to.y <= point.y)) {
            inside ^= from.x + (point.y - from.y) / (to.y - from.y) * (to.x - from.x) > point.x;
        }
        from = to;
    }
    return inside;
}

Contour::const_iterator nearestVertex(const Contour& contour, ImagePoint to) {
    return std::ranges::min_element(contour, {}, [to](ImagePoint at) {
        return (at.x - to.x) * (at.x - to.x) + (at.y - to.y) * (at.y - to.y);
    });
}

void joinHole(Contour& outer, const Contour& hole) {
    const auto entry = nearestVertex(hole, *nearestVertex(outer, hole.front()));
    const auto fork = nearestVertex(outer, *entry);
    Contour detour{*fork};
    detour.insert(detour.end(), entry, hole.end());
    detour.insert(detour.end(), hole.begin(), entry + 1);
    outer.insert(fork, detour.begin(), detour.end());
}

}  // namespace

std::vector<Contour> withKeyholes(const std::vector<Contour>& outlines) {
    std::vector<Contour> outers;
    for (const Contour& outline : outlines) {
        if (signedArea(outline) > 0) {
            outers.push_back(outline);
            continue;
        }
        // Outlines come from the top down, so a hole follows its owner, and an island that hole.
        const auto owner = std::find_if(outers.rbegin(), outers.rend(), [&](const Contour& outer) {
            return surrounds(outer, outline.front());
        });
        if (owner != outers.rend()) joinHole(*owner, outline);
    }
    return outers;
}

}  // namespace myofield
