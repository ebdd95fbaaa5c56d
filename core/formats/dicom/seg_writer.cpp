#include <dcmtk/dcmdata/dcuid.h>

#include <map>

#include "core/base/error.hpp"
#include "core/formats/dicom/result_header.hpp"
#include "core/formats/dicom/results.hpp"
#include "core/formats/dicom/tags.hpp"
#include "core/formats/dicom/writing.hpp"

// Written with dcmdata alone. DCMTK 3.6.7's dcmseg packs frames wrongly unless their size is a
// multiple of 8, refuses invalid source dates, and has a check that is quadratic in frames.
namespace myofield::dicom {
namespace {

/// sRGB as CIELab under D65, scaled to 16 bits as DICOM stores it.
std::string cieLabText(const std::array<int, 3>& rgb) {
    const auto linear = [](int value) {
        return value <= 10 ? value / 3294.6 : std::pow((value / 255.0 + 0.055) / 1.055, 2.4);
    };
    const Vector3 light{linear(rgb[0]), linear(rgb[1]), linear(rgb[2])};
    const auto response = [&](Vector3 weights) {
        const double share = dot(weights, light) / (weights.x + weights.y + weights.z);
        return share > 0.008856 ? std::cbrt(share) : 7.787 * share + 16.0 / 116;
    };
    const double x = response({0.4124, 0.3576, 0.1805});
    const double y = response({0.2126, 0.7152, 0.0722});
    const double z = response({0.0193, 0.1192, 0.9505});
    return concat(std::lround((116 * y - 16) * 655.35), '\\',
                  std::lround((500 * (x - y) + 128) * 257), '\\',
                  std::lround((200 * (y - z) + 128) * 257));
}

void describeSegmentation(DcmItem& seg, DcmItem& source, const Extent& extent) {
    putAll(seg, {{DCM_SOPClassUID, UID_SegmentationStorage},
                 {DCM_Modality, "SEG"},
                 {DCM_SeriesNumber, "9001"},
                 {DCM_ImageType, "DERIVED\\PRIMARY"},
                 {DCM_ContentDate, textOf(seg, DCM_SeriesDate)},
                 {DCM_ContentTime, textOf(seg, DCM_SeriesTime)},
                 {DCM_ContentLabel, "MYOFIELD"},
                 {DCM_ContentDescription, "For research only"},
                 {DCM_ContentCreatorName, ""},
                 {DCM_SegmentationType, "BINARY"},
                 {DCM_SegmentsOverlap, "NO"},
                 {DCM_Rows, concat(extent.rows)},
                 {DCM_Columns, concat(extent.columns)},
                 {DCM_SamplesPerPixel, "1"},
                 {DCM_PhotometricInterpretation, "MONOCHROME2"},
                 {DCM_BitsAllocated, "1"},
                 {DCM_BitsStored, "1"},
                 {DCM_HighBit, "0"},
                 {DCM_PixelRepresentation, "0"}});
    // What derives from a lossy image must say so.
    const bool lossy = textOf(source, DCM_LossyImageCompression) == "01";
    put(seg, DCM_LossyImageCompression, lossy ? "01" : "00");
    for (const DcmTagKey& tag : {DCM_LossyImageCompressionRatio, DCM_LossyImageCompressionMethod}) {
        if (lossy && source.tagExistsWithValue(tag)) put(seg, tag, textOf(source, tag));
    }
}

void addSegment(DcmItem& seg, const Structure& structure) {
    DcmItem& segment = addItem(seg, DCM_SegmentSequence,
                               {{DCM_SegmentNumber, concat(structure.label)},
                                {DCM_SegmentLabel, structure.name},
                                {DCM_SegmentAlgorithmType, "SEMIAUTOMATIC"},
                                {DCM_SegmentAlgorithmName, "Myofield"},
                                {DCM_RecommendedDisplayCIELabValue, cieLabText(structure.rgb)}});
    addCode(segment, DCM_SegmentedPropertyCategoryCodeSequence, "SCT", "91723000",
            "Anatomical Structure");
    addCode(segment, DCM_SegmentedPropertyTypeCodeSequence, "SCT", structure.snomedCode,
            structure.snomedMeaning);
}

void addDimensions(DcmItem& seg, bool timed) {
    const std::string uid = newUid();
    addItem(seg, DCM_DimensionOrganizationSequence, {{DCM_DimensionOrganizationUID, uid}});
    const auto add = [&](const char* name, const DcmTagKey& index, const DcmTagKey& group) {
        DcmItem& item =
            addItem(seg, DCM_DimensionIndexSequence,
                    {{DCM_DimensionOrganizationUID, uid}, {DCM_DimensionDescriptionLabel, name}});
        item.putAndInsertTagKey(DCM_DimensionIndexPointer, index);
        item.putAndInsertTagKey(DCM_FunctionalGroupPointer, group);
    };
    add("Segment", DCM_ReferencedSegmentNumber, DCM_SegmentIdentificationSequence);
    if (timed) add("Phase", DCM_TemporalPositionIndex, DCM_FrameContentSequence);
    add("Slice", DCM_ImagePositionPatient, DCM_PlanePositionSequence);
}

void addSharedGroups(DcmItem& seg, const Geometry& geometry) {
    DcmItem& shared = addItem(seg, DCM_SharedFunctionalGroupsSequence);
    addItem(shared, DCM_PlaneOrientationSequence,
            {{DCM_ImageOrientationPatient, orientationText(geometry)}});
    addItem(shared, DCM_PixelMeasuresSequence,
            {{DCM_PixelSpacing, pixelSpacingText(geometry)},
             {DCM_SliceThickness, decimal(geometry.spacing.z)},
             {DCM_SpacingBetweenSlices, decimal(geometry.spacing.z)}});
}

void addReferencedSeries(DcmItem& seg, const std::vector<const FrameSource*>& frames) {
    DcmItem& series = addItem(seg, DCM_ReferencedSeriesSequence,
                              {{DCM_SeriesInstanceUID, frames.front()->seriesUid}});
    addInstances(series, DCM_ReferencedInstanceSequence, frames);
}

void addDerivation(DcmItem& frame, const SourceImages& images, const FrameSource& source) {
    DcmItem& derivation = addItem(frame, DCM_DerivationImageSequence);
    addCode(derivation, DCM_DerivationCodeSequence, "DCM", "113076", "Segmentation");
    DcmItem& image = images.refer(derivation, DCM_SourceImageSequence, source);
    put(image, DCM_SpatialLocationsPreserved, source.resampled ? "NO" : "YES");
    addCode(image, DCM_PurposeOfReferenceCodeSequence, "DCM", "121322",
            "Source image for image processing operation");
}

/// One bit a pixel, lowest first. A frame begins at the bit after the last, not at a byte.
class BitPacker {
public:
    explicit BitPacker(std::size_t pixels) : bytes_((pixels + 15) / 16 * 2) {}

    void add(MaskView labels, std::uint8_t label) {
        for (const std::uint8_t value : labels) {
            if (value == label) bytes_[next_ / 8] |= 1U << next_ % 8;
            ++next_;
        }
    }
    const std::vector<Uint8>& bytes() const { return bytes_; }

private:
    std::vector<Uint8> bytes_;
    std::size_t next_ = 0;
};

}  // namespace

std::string encodeSegmentation(const Stack& stack, const LabelVolume& labels,
                               std::span<const Structure> structures, std::optional<int> onlyPhase,
                               std::string title) {
    const int first = onlyPhase.value_or(0);
    const int last = onlyPhase.value_or(labels.phases() - 1);
    const bool timed = last > first;
    SourceImages images(stack);
    DcmFileFormat file;
    DcmItem& seg = *file.getDataset();
    images.describeResult(seg);
    describeSegmentation(seg, images.header(), labels.extent());
    if (onlyPhase && title.empty()) title = phaseTitle(first, labels.phases());
    put(seg, DCM_SeriesDescription,
        title.empty() ? "Myofield labels" : "Myofield labels, " + title);
    addDimensions(seg, timed);
    addSharedGroups(seg, stack.geometry);
    std::map<std::string, DcmItem*> otherStudies;
    for (const auto& series : images.bySeries(first, last)) {
        const std::string& study = series.front()->studyUid;
        const bool other = images.inOtherStudy(*series.front());
        if (other && !otherStudies.contains(study)) {
            otherStudies[study] =
                &addItem(seg, DCM_StudiesContainingOtherReferencedInstancesSequence,
                         {{DCM_StudyInstanceUID, study}});
        }
        addReferencedSeries(other ? *otherStudies[study] : seg, series);
    }

    // Blank frames are kept, so that a reader finds every slice and phase without the images.
    const std::size_t frames = structures.size() * (last - first + 1) * labels.slices();
    BitPacker bits(frames * labels.frame(0).size());
    for (const Structure& structure : structures) {
        addSegment(seg, structure);
        const std::string number = concat(structure.label);
        for (int phase = first; phase <= last; ++phase) {
            const std::string place = timed ? concat(number, '\\', phase + 1) : number;
            for (int slice = 0; slice < labels.slices(); ++slice) {
                DcmItem& frame = addItem(seg, DCM_PerFrameFunctionalGroupsSequence);
                DcmItem& content =
                    addItem(frame, DCM_FrameContentSequence,
                            {{DCM_DimensionIndexValues, concat(place, '\\', slice + 1)}});
                if (timed) put(content, DCM_TemporalPositionIndex, concat(phase + 1));
                addItem(frame, DCM_PlanePositionSequence,
                        {{DCM_ImagePositionPatient,
                          decimals(stack.geometry.origins[slice] - PatientPoint{})}});
                addItem(frame, DCM_SegmentIdentificationSequence,
                        {{DCM_ReferencedSegmentNumber, number}});
                if (const FrameSource* source = images.at(slice, phase)) {
                    addDerivation(frame, images, *source);
                }
                bits.add(labels.frame(slice, phase), structure.label);
            }
        }
    }
    put(seg, DCM_NumberOfFrames, concat(frames));
    const OFCondition status =
        seg.putAndInsertUint8Array(DCM_PixelData, bits.bytes().data(), bits.bytes().size());
    if (status.bad()) fail("cannot store the segmentation's frames: ", status.text());
    return encodeFile(file, EXS_LittleEndianExplicit);
}

}  // namespace myofield::dicom
