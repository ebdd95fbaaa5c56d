#include "core/base/outlines.hpp"

#include "core/base/contours.hpp"
#include "core/base/masks.hpp"
#include "core/base/smoothing.hpp"

namespace myofield {

Image<float> smoothField(MaskView mask) {
    constexpr double sigma = 0.8;
    constexpr float clearance = 0.03F;
    Image<float> field = gaussianBlur(toField(mask), sigma, sigma);
    for (std::size_t i = 0; i < field.size(); ++i) {
        field[i] = mask.data[i] != 0 ? std::max(field[i], 0.5F + clearance)
                                     : std::min(field[i], 0.5F - clearance);
    }
    return field;
}

std::vector<Contour> smoothOutlines(MaskView mask) {
    const Region region = boundingRegion(mask, 2);
    if (region.empty()) return {};
    std::vector<Contour> outlines = traceContours(smoothField(crop(mask, region)));
    for (Contour& outline : outlines) {
        for (ImagePoint& point : outline) point = {point.x + region.x, point.y + region.y};
    }
    return outlines;
}

}  // namespace myofield
