#include "core/formats/dicom/cine_writer.hpp"

#include <dcmtk/dcmdata/dcdatset.h>
#include <dcmtk/dcmdata/dcfilefo.h>
#include <dcmtk/dcmdata/dcuid.h>

#include <algorithm>
#include <cstdio>

#include "core/base/error.hpp"
#include "core/formats/dicom/tags.hpp"
#include "core/formats/dicom/toolkit.hpp"
#include "core/formats/dicom/writing.hpp"

namespace myofield::dicom {
namespace {

/// value = stored * slope + intercept
struct Quantiser {
    double slope = 1;
    double intercept = 0;

    explicit Quantiser(const Volume<float>& pixels) {
        const auto [low, high] = std::minmax_element(pixels.begin(), pixels.end());
        const double range = static_cast<double>(*high) - *low;
        const bool exact =
            range <= UINT16_MAX &&
            std::all_of(pixels.begin(), pixels.end(), [](float v) { return v == std::floor(v); });
        if (!exact || *low < 0 || *high > UINT16_MAX) intercept = *low;
        if (!exact) slope = std::max(1e-6, range / UINT16_MAX);
    }
    Uint16 operator()(float value) const {
        return static_cast<Uint16>(std::lround((value - intercept) / slope));
    }
};

void describeSubject(DcmItem& item, const Subject& subject, const std::string& uidRoot) {
    put(item, DCM_SpecificCharacterSet, "ISO_IR 192");
    put(item, DCM_PatientName, subject.patientName);
    put(item, DCM_PatientID, subject.patientId);
    if (subject.heightCm) put(item, DCM_PatientSize, decimal(*subject.heightCm / 100));
    if (subject.weightKg) put(item, DCM_PatientWeight, decimal(*subject.weightKg));
    put(item, DCM_StudyInstanceUID, subject.studyUid.empty() ? uidRoot + '1' : subject.studyUid);
    put(item, DCM_StudyDate, subject.studyDate);
    for (const DcmTagKey& required :
         {DCM_PatientBirthDate, DCM_PatientSex, DCM_ReferringPhysicianName, DCM_AccessionNumber,
          DCM_StudyTime, DCM_PositionReferenceIndicator, DCM_EchoTime, DCM_RepetitionTime,
          DCM_EchoTrainLength}) {
        item.insertEmptyElement(required);
    }
}

void describeSeries(DcmItem& item, const Stack& stack, const std::string& uidRoot) {
    const Geometry& geometry = stack.geometry;
    const std::pair<DcmTagKey, std::string> values[] = {
        {DCM_SOPClassUID, UID_MRImageStorage},
        {DCM_ImageType, "ORIGINAL\\PRIMARY\\OTHER"},
        {DCM_Modality, "MR"},
        {DCM_Manufacturer, "Myofield"},
        {DCM_BodyPartExamined, "HEART"},
        {DCM_PatientPosition, "HFS"},
        {DCM_StudyID, "1"},
        {DCM_SeriesInstanceUID, uidRoot + '2'},
        {DCM_SeriesDescription, stack.description},
        {DCM_ScanningSequence, "GR"},
        {DCM_SequenceVariant, "SS"},
        {DCM_ScanOptions, stack.phaseTimesMs.empty() ? "" : "CG"},
        {DCM_MRAcquisitionType, "2D"},
        {DCM_CardiacNumberOfImages, concat(stack.pixels.phases())},
        {DCM_ImageOrientationPatient, orientationText(geometry)},
        {DCM_PixelSpacing, pixelSpacingText(geometry)},
        {DCM_SliceThickness, decimal(geometry.spacing.z)},
        {DCM_SpacingBetweenSlices, decimal(geometry.spacing.z)},
        {DCM_Rows, concat(stack.pixels.rows())},
        {DCM_Columns, concat(stack.pixels.columns())},
        {DCM_SamplesPerPixel, "1"},
        {DCM_PhotometricInterpretation, stack.inverted ? "MONOCHROME1" : "MONOCHROME2"},
        {DCM_BitsAllocated, "16"},
        {DCM_BitsStored, "16"},
        {DCM_HighBit, "15"},
        {DCM_PixelRepresentation, "0"}};
    for (const auto& [tag, value] : values) put(item, tag, value);
    if (stack.heartRateBpm) {
        put(item, DCM_HeartRate, concat(std::lround(*stack.heartRateBpm)));
        put(item, DCM_NominalInterval, concat(std::lround(60000 / *stack.heartRateBpm)));
    }
}

std::string padded(int number, std::size_t digits) {
    const std::string text = concat(number);
    return std::string(digits - std::min(digits, text.size()), '0') + text;
}

/// `first` is the exam's first series, whose study and frame of reference the others share.
void writeSeries(const Stack& stack, const Stack& first, int number, const std::string& folder) {
    prepareToolkit();
    requireDictionary();
    const std::string uidRoot = uidRootOf(stack);
    const Quantiser quantise(stack.pixels);
    DcmDataset common;
    const std::string examRoot = number == 1 ? uidRoot : uidRootOf(first);
    describeSubject(common, stack.subject, examRoot);
    describeSeries(common, stack, uidRoot);
    put(common, DCM_SeriesNumber, concat(number));
    put(common, DCM_FrameOfReferenceUID, examRoot + '3');
    const std::string prefix = number == 1 ? "" : concat("series", number, '-');
    if (quantise.slope != 1 || quantise.intercept != 0) {
        put(common, DCM_RescaleSlope, decimal(quantise.slope));
        put(common, DCM_RescaleIntercept, decimal(quantise.intercept));
    }

    const int phases = stack.pixels.phases();
    Image<Uint16> stored(stack.pixels.columns(), stack.pixels.rows());
    std::vector<std::string> paths;
    for (int i = 0; i < stack.pixels.slices() * phases; ++i) {
        const int slice = i / phases;
        const int phase = i % phases;
        DcmFileFormat file(&common);
        DcmDataset& item = *file.getDataset();
        put(item, DCM_SOPInstanceUID, concat(uidRoot, '4', padded(i, 5)));
        put(item, DCM_InstanceNumber, concat(i + 1));
        put(item, DCM_ImagePositionPatient,
            decimals(stack.geometry.origins[slice] - PatientPoint{}));
        put(item, DCM_TemporalPositionIdentifier, concat(phase + 1));
        if (!stack.phaseTimesMs.empty()) {
            put(item, DCM_TriggerTime, decimal(stack.phaseTimesMs.at(phase)));
        }
        const ImageView<const float> frame = stack.pixels.frame(slice, phase);
        std::transform(frame.begin(), frame.end(), stored.begin(), quantise);
        item.putAndInsertUint16Array(DCM_PixelData, stored.data(), stored.size());

        paths.push_back(concat(folder, '/', prefix, "slice", padded(slice, 2), "-phase",
                               padded(phase, 2), ".dcm"));
        const OFCondition status = file.saveFile(paths.back().c_str(), EXS_LittleEndianExplicit);
        if (status.bad()) {
            for (const std::string& path : paths) std::remove(path.c_str());
            fail("cannot write ", paths.back(), ": ", status.text());
        }
    }
}

}  // namespace

void writeCine(const Stack& stack, const std::string& folder) {
    writeSeries(stack, stack, 1, folder);
}

void writeCines(const Study& study, const std::string& folder) {
    int number = 0;
    for (const auto& stack : study.stacks) writeSeries(*stack, *study.stacks[0], ++number, folder);
}

}  // namespace myofield::dicom
