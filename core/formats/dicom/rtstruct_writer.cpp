#include <dcmtk/dcmdata/dcuid.h>

#include <map>

#include "core/base/keyholes.hpp"
#include "core/base/masks.hpp"
#include "core/base/outlines.hpp"
#include "core/base/text.hpp"
#include "core/formats/dicom/result_header.hpp"
#include "core/formats/dicom/results.hpp"
#include "core/formats/dicom/tags.hpp"
#include "core/formats/dicom/writing.hpp"

namespace myofield::dicom {
namespace {

/// Retired, but the class that every structure set gives for its study.
constexpr const char* detachedStudyClass = "1.2.840.10008.3.1.2.3.1";

void addReferencedImages(DcmItem& set, SourceImages& images, int phase) {
    DcmItem& space = addItem(set, DCM_ReferencedFrameOfReferenceSequence,
                             {{DCM_FrameOfReferenceUID, textOf(set, DCM_FrameOfReferenceUID)}});
    std::map<std::string, DcmItem*> studies;
    for (const std::vector<const FrameSource*>& frames : images.bySeries(phase, phase)) {
        const std::string uid = images.inOtherStudy(*frames.front())
                                    ? frames.front()->studyUid
                                    : textOf(set, DCM_StudyInstanceUID);
        DcmItem*& study = studies[uid];
        if (study == nullptr) {
            study = &addItem(space, DCM_RTReferencedStudySequence,
                             {{DCM_ReferencedSOPClassUID, detachedStudyClass},
                              {DCM_ReferencedSOPInstanceUID, uid}});
        }
        DcmItem& series = addItem(*study, DCM_RTReferencedSeriesSequence,
                                  {{DCM_SeriesInstanceUID, frames.front()->seriesUid}});
        for (const FrameSource* frame : frames) {
            images.refer(series, DCM_ContourImageSequence, *frame);
        }
    }
}

/// Returns the item that is to hold its contours.
DcmItem& addRegion(DcmItem& set, const Structure& structure) {
    const std::string number = concat(structure.label);
    addItem(set, DCM_StructureSetROISequence,
            {{DCM_ROINumber, number},
             {DCM_ReferencedFrameOfReferenceUID, textOf(set, DCM_FrameOfReferenceUID)},
             {DCM_ROIName, structure.name},
             {DCM_ROIGenerationAlgorithm, "SEMIAUTOMATIC"}});
    DcmItem& observation = addItem(set, DCM_RTROIObservationsSequence,
                                   {{DCM_ObservationNumber, number},
                                    {DCM_ReferencedROINumber, number},
                                    {DCM_RTROIInterpretedType, "ORGAN"},
                                    {DCM_ROIInterpreter, ""}});
    addCode(observation, DCM_RTROIIdentificationCodeSequence, "SCT", structure.snomedCode,
            structure.snomedMeaning);
    const auto [red, green, blue] = structure.rgb;
    return addItem(set, DCM_ROIContourSequence,
                   {{DCM_ReferencedROINumber, number},
                    {DCM_ROIDisplayColor, concat(red, '\\', green, '\\', blue)}});
}

std::string contourData(const Contour& contour, const Geometry& geometry, int slice,
                        const FrameSource* source) {
    std::string text;
    for (const ImagePoint& point : contour) {
        PatientPoint at = geometry.toPatient(point, slice);
        // The image itself may be tilted against the stack, and its contours must lie in its plane.
        if (source != nullptr && source->resampled)
            at = source->grid.toPatient(source->grid.toImage(at));
        for (const double mm : {at.x, at.y, at.z}) text += fixed(mm, 4) + '\\';
    }
    text.pop_back();
    return text;
}

}  // namespace

std::string encodeStructureSet(const Stack& stack, const LabelVolume& labels,
                               std::span<const Structure> structures, int phase,
                               std::string title) {
    if (title.empty()) title = phaseTitle(phase, labels.phases());
    SourceImages images(stack);
    DcmFileFormat file;
    DcmItem& set = *file.getDataset();
    images.describeResult(set);
    putAll(set, {{DCM_SOPClassUID, UID_RTStructureSetStorage},
                 {DCM_Modality, "RTSTRUCT"},
                 {DCM_SeriesNumber, "9002"},
                 {DCM_SeriesDescription, "Myofield contours, " + title},
                 {DCM_OperatorsName, ""},
                 {DCM_StructureSetLabel, "Myofield"},
                 {DCM_StructureSetName, title},
                 {DCM_StructureSetDescription, "For research only"},
                 {DCM_StructureSetDate, textOf(set, DCM_SeriesDate)},
                 {DCM_StructureSetTime, textOf(set, DCM_SeriesTime)},
                 {DCM_ApprovalStatus, "UNAPPROVED"}});
    addReferencedImages(set, images, phase);
    for (const Structure& structure : structures) {
        DcmItem& region = addRegion(set, structure);
        for (int slice = 0; slice < labels.slices(); ++slice) {
            const FrameSource* source = images.at(slice, phase);
            const Mask mask = maskOfLabel(labels.frame(slice, phase), structure.label);
            // Readers differ on whether a contour within another is a hole; all agree on a keyhole.
            for (const Contour& contour : withKeyholes(smoothOutlines(mask))) {
                DcmItem& item = addItem(
                    region, DCM_ContourSequence,
                    {{DCM_ContourGeometricType, "CLOSED_PLANAR"},
                     {DCM_NumberOfContourPoints, concat(contour.size())},
                     {DCM_ContourData, contourData(contour, stack.geometry, slice, source)}});
                if (source != nullptr) images.refer(item, DCM_ContourImageSequence, *source);
            }
        }
    }
    // With explicit VR, a contour could have 64 KiB of points at most.
    return encodeFile(file, EXS_LittleEndianImplicit);
}

}  // namespace myofield::dicom
