#include "core/methods/shape/hand_over.hpp"

#include <algorithm>

#include "core/base/masks.hpp"

namespace myofield::shape {

SegmentationRequest handedOver(SegmentationRequest request, const SegmentationFrame& fitted) {
    constexpr float doubtMm = 3;
    request.start = threshold(fitted.field);
    request.probability = Volume<float>(fitted.field.extent(), 0.5F);
    for (const int slice : fitted.slices) {
        if (countInside(request.start.frame(slice)) == 0) continue;
        const Image<float> depth =
            signedDistance(request.start.frame(slice), request.stack->geometry.spacing);
        std::transform(depth.begin(), depth.end(), request.probability.frame(slice).begin(),
                       [](float mm) { return 0.5F + 0.5F * std::tanh(mm / doubtMm); });
    }
    // An outline that the user drew would be added to the start.
    std::erase_if(request.marks, [&](const Mark& mark) {
        return mark.kind == Mark::Kind::Outline &&
               std::binary_search(fitted.slices.begin(), fitted.slices.end(), mark.slice);
    });
    return request;
}

}  // namespace myofield::shape
