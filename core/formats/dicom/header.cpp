#include "core/formats/dicom/header.hpp"

#include <dcmtk/dcmdata/dcdatset.h>
#include <dcmtk/dcmdata/dcsequen.h>
#include <dcmtk/dcmdata/dcuid.h>

#include "core/base/text.hpp"
#include "core/formats/dicom/functional_groups.hpp"
#include "core/formats/dicom/label_readers.hpp"
#include "core/formats/dicom/subject.hpp"

namespace myofield::dicom {
namespace {

std::optional<double> firstOf(std::initializer_list<std::optional<double>> candidates) {
    for (const std::optional<double>& candidate : candidates) {
        if (candidate) return candidate;
    }
    return std::nullopt;
}

double acquisitionMoment(const Groups& groups) {
    std::string both = groups.text(DCM_FrameContentSequence, DCM_FrameAcquisitionDateTime);
    const std::string time = textOf(groups.dataset, DCM_AcquisitionTime);
    if (both.empty() && !time.empty()) {
        return momentOf(textOf(groups.dataset, DCM_AcquisitionDate), time);
    }
    if (both.empty()) both = textOf(groups.dataset, DCM_AcquisitionDateTime);
    both = both.substr(0, both.find_first_of("+-"));
    if (both.size() > 8) return momentOf(both.substr(0, 8), both.substr(8));
    return momentOf(textOf(groups.dataset, DCM_SeriesDate), textOf(groups.dataset, DCM_SeriesTime));
}

void readTiming(const Groups& groups, Frame& frame) {
    DcmItem& dataset = groups.dataset;
    const DcmTagKey cardiac = DCM_CardiacSynchronizationSequence;
    std::optional<double> playedAt = positiveNumberOf(dataset, DCM_FrameTime);
    if (playedAt) *playedAt *= frame.index;
    const auto delay = groups.number(cardiac, DCM_NominalCardiacTriggerDelayTime);
    const auto trigger = numberOf(dataset, DCM_TriggerTime);
    const bool several = frame.file->pixels.layout.extent.slices > 1;
    const char* philips = "Philips Imaging DD 001";
    frame.phaseMarks = {several ? firstOf({delay, playedAt}) : firstOf({trigger, delay}),
                        firstOf({privateNumberOf(dataset, 0x0019, 0xd7, "GEMS_ACQU_01"),
                                 privateNumberOf(dataset, 0x2001, 0x08, philips)}),
                        firstOf({groups.number(DCM_FrameContentSequence, DCM_TemporalPositionIndex),
                                 numberOf(dataset, DCM_TemporalPositionIdentifier)})};
    const auto phases = firstOf({positiveNumberOf(dataset, DCM_CardiacNumberOfImages),
                                 privateNumberOf(dataset, 0x2001, 0x17, philips)});
    frame.declaredPhases = static_cast<int>(std::clamp<double>(phases.value_or(0), 0, maxFrames));

    std::optional<double> fromInterval =
        firstOf({positiveNumberOf(dataset, DCM_NominalInterval),
                 groups.positive(cardiac, DCM_RRIntervalTimeNominal),
                 positiveNumberOf(dataset, DCM_CardiacRRIntervalSpecified)});
    if (fromInterval) fromInterval = 60000 / *fromInterval;
    frame.heartRateBpm = firstOf({groups.positive(cardiac, DCM_HeartRate), fromInterval});
    frame.acquiredAt = acquisitionMoment(groups);
    frame.acquisitionNumber = numberOf(dataset, DCM_AcquisitionNumber).value_or(0);
}

std::string componentOf(const Groups& groups) {
    DcmItem& dataset = groups.dataset;
    // GE puts the components into one series, and numbers them in a private attribute.
    std::optional<double> number = privateNumberOf(dataset, 0x0043, 0x2f, "GEMS_PARM_01");
    if (!number && textOf(dataset, DCM_Manufacturer).starts_with("GE")) {
        number = numberOf(dataset, DcmTagKey(0x0043, 0x102f));  // its creator was removed
    }
    std::string part = groups.text(DCM_MRImageFrameTypeSequence, DCM_ComplexImageComponent);
    if (part.empty()) part = textOf(dataset, DCM_ImageType);
    const Words words(part);
    if (number == 1 || words.mention({" p ", " phase "})) return "phase";
    if (number == 2 || words.mention({" r ", " real "})) return "real";
    if (number == 3 || words.mention({" i ", " imaginary "})) return "imaginary";
    return {};
}

/// The field of view gives the pixel size of a square image that has lost it.
void recoverPixelSize(DcmItem& dataset, Frame& frame) {
    const auto diameter = positiveNumberOf(dataset, DCM_ReconstructionDiameter);
    const Extent& extent = frame.extent();
    if (!diameter || extent.columns != extent.rows || frame.file->protocol.copy) return;
    frame.spacing.x = frame.spacing.y = *diameter / extent.columns;
    frame.calibrated = true;
    frame.repair = "The images carry no pixel size; it was taken from their field of view.";
}

/// `groups` are those of the first frame.
ImageFile describeFile(const Groups& groups, const std::string& path) {
    DcmItem& dataset = groups.dataset;
    ImageFile file;
    file.subject = subjectOf(dataset);
    file.source = {.file = path,
                   .sopClassUid = textOf(dataset, DCM_SOPClassUID),
                   .sopInstanceUid = textOf(dataset, DCM_SOPInstanceUID),
                   .seriesUid = textOf(dataset, DCM_SeriesInstanceUID),
                   .studyUid = file.subject.studyUid};
    file.description = unicodeOf(dataset, DCM_SeriesDescription);
    if (file.description.empty()) file.description = unicodeOf(dataset, DCM_ProtocolName);
    file.date = examDateOf(dataset);
    file.protocol = protocolOf(groups, file.description);
    file.seriesNumber = numberOf(dataset, DCM_SeriesNumber).value_or(0);
    file.instanceNumber = numberOf(dataset, DCM_InstanceNumber).value_or(0);
    file.inverted = textOf(dataset, DCM_PhotometricInterpretation) == "MONOCHROME1";
    return file;
}

}  // namespace

void readPlacement(const Groups& groups, Frame& frame) {
    const DcmTagKey measures = DCM_PixelMeasuresSequence;
    // The distance between rows comes first.
    const auto spacing = [&](unsigned index) {
        return firstOf({groups.positive(measures, DCM_PixelSpacing, index),
                        positiveNumberOf(groups.dataset, DCM_ImagerPixelSpacing, index)});
    };
    const auto dy = spacing(0);
    const auto dx = spacing(1);
    frame.calibrated = dx && dy;
    if (dx && dy) frame.spacing = {*dx, *dy};
    const auto thickness = groups.positive(measures, DCM_SliceThickness);
    frame.thicknessMm = thickness.value_or(0);
    frame.spacing.z =
        firstOf({groups.positive(measures, DCM_SpacingBetweenSlices), thickness}).value_or(1);
    frame.sliceLocation = numberOf(groups.dataset, DCM_SliceLocation);

    const auto origin = groups.vector(DCM_PlanePositionSequence, DCM_ImagePositionPatient, 0);
    const auto x = groups.vector(DCM_PlaneOrientationSequence, DCM_ImageOrientationPatient, 0);
    const auto y = groups.vector(DCM_PlaneOrientationSequence, DCM_ImageOrientationPatient, 3);
    if (origin) frame.origin = PatientPoint{} + *origin;
    if (!origin || !x || !y || length(cross(*x, *y)) < 0.5) return;
    frame.located = true;
    // Headers round their cosines, and other programs refuse axes that are not quite square.
    frame.xDirection = normalised(*x);
    frame.yDirection = normalised(*y - dot(*y, frame.xDirection) * frame.xDirection);
}

std::optional<std::string> otherContent(DcmDataset& dataset) {
    const std::string sopClass = textOf(dataset, DCM_SOPClassUID);
    if (dataset.tagExists(DCM_DirectoryRecordSequence)) return "a DICOMDIR index";
    if (sopClass == UID_SegmentationStorage || sopClass == labelMapSegmentationClass) {
        return "a segmentation";
    }
    if (dataset.tagExists(DCM_FloatPixelData) || dataset.tagExists(DCM_DoubleFloatPixelData)) {
        return "a parametric map";
    }
    if (sopClass.empty() || dataset.tagExists(DCM_PixelData) ||
        dcmIsImageStorageSOPClassUID(sopClass.c_str())) {
        return std::nullopt;
    }
    if (textOf(dataset, DCM_Modality) == "SR") return "a structured report";
    return concat("a DICOM object of class ", dcmFindNameOfUID(sopClass.c_str(), "unknown"));
}

std::vector<Frame> framesOf(DcmDataset& dataset, const std::string& path, StoredPixels pixels) {
    DcmSequenceOfItems* perFrame = nullptr;
    dataset.findAndGetSequence(DCM_PerFrameFunctionalGroupsSequence, perFrame);
    Groups groups{dataset, itemOf(&dataset, DCM_PerFrameFunctionalGroupsSequence),
                  itemOf(&dataset, DCM_SharedFunctionalGroupsSequence)};
    const auto file = std::make_shared<ImageFile>(describeFile(groups, path));
    file->pixels = std::move(pixels);

    std::vector<Frame> frames(file->pixels.layout.extent.slices);
    for (int index = 0; Frame & frame : frames) {
        if (perFrame != nullptr && index > 0 && groups.own != nullptr) {
            groups.own = static_cast<DcmItem*>(perFrame->nextInContainer(groups.own));
        }
        frame.file = file;
        frame.index = index++;
        frame.component = componentOf(groups);
        frame.echo = std::max(numberOf(dataset, DCM_EchoNumbers).value_or(1), 1.0);
        readPlacement(groups, frame);
        if (!frame.calibrated) recoverPixelSize(dataset, frame);
        readTiming(groups, frame);
        const DcmTagKey rescale = DCM_PixelValueTransformationSequence;
        const double slope = groups.number(rescale, DCM_RescaleSlope).value_or(0);
        frame.slope = slope != 0 ? slope : 1;
        frame.intercept = groups.number(rescale, DCM_RescaleIntercept).value_or(0);
    }
    return frames;
}

}  // namespace myofield::dicom
