#include "core/formats/dicom/header.hpp"

#include <dcmtk/dcmdata/dcdatset.h>
#include <dcmtk/dcmdata/dcsequen.h>
#include <dcmtk/dcmdata/dcuid.h>

#include "core/base/text.hpp"
#include "core/formats/dicom/functional_groups.hpp"

namespace myofield::dicom {
namespace {

std::optional<double> firstOf(std::initializer_list<std::optional<double>> candidates) {
    for (const std::optional<double>& candidate : candidates) {
        if (candidate) return candidate;
    }
    return std::nullopt;
}

/// A date and time as the number YYYYMMDDhhmmss.f, which sorts even where the date is invalid.
double momentOf(std::string date, std::string time) {
    std::erase(date, '.');
    std::erase(time, ':');
    if (time.find('.') == std::string::npos) time.resize(6, '0');
    return parseNumber(date).value_or(0) * 1e6 + parseNumber(time).value_or(0);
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
    std::string part = groups.text(DCM_MRImageFrameTypeSequence, DCM_ComplexImageComponent);
    for (const std::string& word : split(textOf(groups.dataset, DCM_ImageType), '\\')) {
        if (word == "P" || word == "R" || word == "I" || word == "PHASE MAP") part = word;
    }
    const double echo = numberOf(groups.dataset, DCM_EchoNumbers).value_or(1);
    return concat(part == "MAGNITUDE" ? "" : part, ' ', std::max(echo, 1.0));
}

std::string kindOf(DcmItem& dataset) {
    // Siemens ends a sequence's name with counts that may change from slice to slice.
    const std::string sequence = textOf(dataset, DCM_SequenceName);
    const bool derived = textOf(dataset, DCM_ImageType).starts_with("DERIVED");
    return join({textOf(dataset, DCM_Modality), textOf(dataset, DCM_ScanningSequence),
                 sequence.substr(0, sequence.find_first_of("0123456789")),
                 textOf(dataset, DCM_PhotometricInterpretation), derived ? "derived" : ""},
                "|");
}

ImageFile describeFile(DcmDataset& dataset, const std::string& path) {
    ImageFile file;
    file.source = {path, textOf(dataset, DCM_SOPClassUID), textOf(dataset, DCM_SOPInstanceUID),
                   textOf(dataset, DCM_SeriesInstanceUID)};
    std::optional<double> height = positiveNumberOf(dataset, DCM_PatientSize);
    if (height && *height < 3) *height *= 100;  // metres, though some scanners write centimetres
    file.subject = {unicodeOf(dataset, DCM_PatientName),
                    unicodeOf(dataset, DCM_PatientID),
                    textOf(dataset, DCM_StudyInstanceUID),
                    unicodeOf(dataset, DCM_StudyDate),
                    height,
                    positiveNumberOf(dataset, DCM_PatientWeight)};
    file.description = unicodeOf(dataset, DCM_SeriesDescription);
    if (file.description.empty()) file.description = unicodeOf(dataset, DCM_ProtocolName);
    file.kind = kindOf(dataset);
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
    frame.spacing.z = firstOf({groups.positive(measures, DCM_SpacingBetweenSlices),
                               groups.positive(measures, DCM_SliceThickness)})
                          .value_or(1);

    const auto origin = groups.vector(DCM_PlanePositionSequence, DCM_ImagePositionPatient, 0);
    const auto x = groups.vector(DCM_PlaneOrientationSequence, DCM_ImageOrientationPatient, 0);
    const auto y = groups.vector(DCM_PlaneOrientationSequence, DCM_ImageOrientationPatient, 3);
    if (origin) frame.origin = PatientPoint{} + *origin;
    if (!origin || !x || !y || length(cross(*x, *y)) < 0.5) {
        frame.sliceLocation = numberOf(groups.dataset, DCM_SliceLocation);
        return;
    }
    frame.located = true;
    // Headers round their cosines, and other programs refuse axes that are not quite square.
    frame.xDirection = normalised(*x);
    frame.yDirection = normalised(*y - dot(*y, frame.xDirection) * frame.xDirection);
}

std::optional<std::string> otherContent(DcmDataset& dataset) {
    const std::string sopClass = textOf(dataset, DCM_SOPClassUID);
    if (dataset.tagExists(DCM_DirectoryRecordSequence)) return "a DICOMDIR index";
    if (sopClass == UID_SegmentationStorage) return "a segmentation";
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
    const auto file = std::make_shared<ImageFile>(describeFile(dataset, path));
    file->pixels = std::move(pixels);
    DcmSequenceOfItems* perFrame = nullptr;
    dataset.findAndGetSequence(DCM_PerFrameFunctionalGroupsSequence, perFrame);
    Groups groups{dataset, nullptr, itemOf(&dataset, DCM_SharedFunctionalGroupsSequence)};

    std::vector<Frame> frames(file->pixels.layout.extent.slices);
    for (int index = 0; Frame & frame : frames) {
        if (perFrame != nullptr && (index == 0 || groups.own != nullptr)) {
            groups.own = static_cast<DcmItem*>(perFrame->nextInContainer(groups.own));
        }
        frame.file = file;
        frame.index = index++;
        frame.component = componentOf(groups);
        readPlacement(groups, frame);
        readTiming(groups, frame);
        const DcmTagKey rescale = DCM_PixelValueTransformationSequence;
        const double slope = groups.number(rescale, DCM_RescaleSlope).value_or(0);
        frame.slope = slope != 0 ? slope : 1;
        frame.intercept = groups.number(rescale, DCM_RescaleIntercept).value_or(0);
    }
    return frames;
}

}  // namespace myofield::dicom
