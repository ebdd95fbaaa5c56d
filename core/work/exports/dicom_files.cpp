#include "core/base/error.hpp"
#include "core/formats/dicom/results.hpp"
#include "core/work/exports/encoders.hpp"

namespace myofield::exports {

namespace {

std::vector<dicom::Structure> structuresOf(Content content) {
    if (content == Content::Mask) return {{1, "Mask", "85756007", "Tissue", {76, 179, 255}}};
    const auto part = [](Label label, const char* name, const char* code, const char* meaning) {
        const io::Rgb colour = io::labelColour(label);
        return dicom::Structure{
            label, name, code, meaning, {colour.red, colour.green, colour.blue}};
    };
    return {part(RvCavity, "RV cavity", "53085002", "Right ventricle"),
            part(LvMyocardium, "LV myocardium", "49848007", "Left ventricle myocardium"),
            part(LvCavity, "LV cavity", "87878005", "Left ventricle")};
}

std::vector<std::string> provenanceWarnings(const Stack& stack) {
    if (!stack.sources.empty()) return {};
    return {"the images are not DICOM, so the file names no patient and refers to no image"};
}

}  // namespace

File makeSeg(const Request& request, const std::string&) {
    const auto phase = request.phase ? std::optional(chosenPhase(request)) : std::nullopt;
    return {dicom::encodeSegmentation(*request.stack, finalLabels(request),
                                      structuresOf(request.content), phase),
            provenanceWarnings(*request.stack)};
}

File makeRtstruct(const Request& request, const std::string&) {
    return {dicom::encodeStructureSet(*request.stack, finalLabels(request),
                                      structuresOf(request.content), chosenPhase(request)),
            provenanceWarnings(*request.stack)};
}

}  // namespace myofield::exports
