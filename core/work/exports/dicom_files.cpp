#include "core/base/error.hpp"
#include "core/formats/dicom/results.hpp"
#include "core/work/exports/encoders.hpp"

namespace myofield::exports {

std::vector<std::string> provenanceWarnings(const Stack& stack) {
    if (!stack.sources.empty()) return {};
    return {"the images are not DICOM, so the file names no patient and refers to no image"};
}

std::vector<dicom::Structure> structuresOf(Content content) {
    if (content == Content::Mask) return {{1, "Mask", "85756007", "Tissue", {76, 179, 255}}};
    std::vector<dicom::Structure> all;
    all.reserve(labelTable.size());
    for (const LabelInfo& info : labelTable) {
        const auto [red, green, blue] = info.colour;
        all.push_back({info.label, info.name, info.code, info.codeMeaning, {red, green, blue}});
    }
    return all;
}

File makeSeg(const Request& request, const std::string&) {
    const auto phase = request.phase ? std::optional(chosenPhase(request)) : std::nullopt;
    return {dicom::encodeSegmentation(*request.work.stack, finalLabels(request),
                                      structuresOf(request.content), phase),
            provenanceWarnings(*request.work.stack)};
}

File makeRtstruct(const Request& request, const std::string&) {
    return {dicom::encodeStructureSet(*request.work.stack, finalLabels(request),
                                      structuresOf(request.content), chosenPhase(request)),
            provenanceWarnings(*request.work.stack)};
}

}  // namespace myofield::exports
