#include "core/base/error.hpp"
#include "core/formats/dicom/label_items.hpp"
#include "core/formats/dicom/tags.hpp"

namespace myofield::dicom {
namespace {

std::vector<PatientPoint> contourPointsOf(DcmItem& contour) {
    // Asking DCMTK for one value after another takes a time that is quadratic in their number.
    const char* text = nullptr;
    if (contour.findAndGetString(DCM_ContourData, text).bad() || text == nullptr) {
        fail("it is damaged: a contour has no points");
    }
    std::vector<double> numbers;
    for (const std::string& word : split(text, '\\')) {
        const double mm = parseNumber(word).value_or(NAN);
        constexpr double beyondAnyScanner = 1e6;
        if (!(std::abs(mm) < beyondAnyScanner))
            fail("it is damaged: a point of a contour is no number");
        numbers.push_back(mm);
    }
    if (numbers.size() % 3 != 0) fail("it is damaged: a point of a contour is incomplete");
    std::vector<PatientPoint> points;
    for (std::size_t i = 0; i < numbers.size(); i += 3) {
        points.push_back({numbers[i], numbers[i + 1], numbers[i + 2]});
    }
    return points;
}

/// Unlike a segment, a region may have the number 0, which here stands for no label.
int regionValueOf(DcmItem* item, const DcmTagKey& tag) {
    return ordinalOf(item, tag).value_or(UINT16_MAX);
}

}  // namespace

ForeignLabels readStructureSet(DcmDataset& set) {
    ForeignLabels labels{.extent = {0, 0, 0, 1}};
    for (DcmItem* region : allItemsOf(&set, DCM_ROIContourSequence)) {
        for (DcmItem* contour : allItemsOf(region, DCM_ContourSequence)) {
            // Points and open lines mark landmarks.
            if (!textOf(*contour, DCM_ContourGeometricType).starts_with("CLOSED")) continue;
            LabelPatch patch{.contour = contourPointsOf(*contour),
                             .contourValue = regionValueOf(region, DCM_ReferencedROINumber)};
            addSources(contour, DCM_ContourImageSequence, patch);
            labels.addContour(std::move(patch));
        }
    }
    for (DcmItem* region : allItemsOf(&set, DCM_StructureSetROISequence)) {
        const auto named = labels.names.find(regionValueOf(region, DCM_ROINumber));
        if (named != labels.names.end()) named->second = nestedText(set, *region, DCM_ROIName);
    }
    for (DcmItem* observation : allItemsOf(&set, DCM_RTROIObservationsSequence)) {
        const int value = regionValueOf(observation, DCM_ReferencedROINumber);
        DcmItem* code = itemOf(observation, DCM_RTROIIdentificationCodeSequence);
        if (code == nullptr || !labels.names.contains(value)) continue;
        labels.codes[value] = {textOf(*code, DCM_CodeValue),
                               nestedText(set, *code, DCM_CodeMeaning)};
    }
    return labels;
}

}  // namespace myofield::dicom
