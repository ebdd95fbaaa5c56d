#include "core/methods/segment/proposal.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/base/structures.hpp"

namespace myofield {

SegmentationRequest withProposal(SegmentationRequest request, Label label,
                                 Volume<float> probability) {
    request.probability = std::move(probability);
    request.proposed = true;
    validateParts(request);
    const Extent extent = request.probability.extent();
    // A stroke corrects the proposal, and should not drop every slice but its own.
    const auto choosesSlice = [&](const Mark& mark) {
        return mark.phase == request.phase &&
               (mark.kind == Mark::Kind::Seed || mark.kind == Mark::Kind::Outline);
    };
    const bool chosen = !request.start.empty() || std::ranges::any_of(request.marks, choosesSlice);
    LabelVolume start = request.start.empty() ? LabelVolume(extent) : request.start;
    bool found = false;
    for (int slice = 0; slice < extent.slices; ++slice) {
        const SliceHints hints = hintsFor(request, slice);
        found = found || !hints.start.empty() || !hints.grow.empty();
        if (!hints.start.empty() || (chosen && !hints.seeded())) continue;
        start.setFrame(slice, 0, threshold(hints.probability));
        found = found || countInside(start.frame(slice)) > 0;
    }
    if (!found) {
        fail("the model finds no ", infoOf(label).name,
             chosen ? " in the seeded slices" : " in this phase");
    }
    request.start = std::move(start);
    return request;
}

ParameterSet withShapesFor(Label label, ParameterSet parameters) {
    if (parameters.find("models") != nullptr) {
        const std::string key = infoOf(label).key;
        parameters.setFromText("models", label == LvMyocardium ? key : key + "-cavity");
    }
    return parameters;
}

}  // namespace myofield
