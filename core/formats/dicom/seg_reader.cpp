#include "core/formats/dicom/seg_reader.hpp"

#include <dcmtk/dcmdata/dcdatset.h>
#include <dcmtk/dcmdata/dcfilefo.h>
#include <dcmtk/dcmdata/dcsequen.h>

#include "core/base/error.hpp"
#include "core/formats/dicom/functional_groups.hpp"
#include "core/formats/dicom/header.hpp"
#include "core/formats/dicom/tags.hpp"
#include "core/formats/dicom/toolkit.hpp"
#include "core/formats/dicom/writing.hpp"

namespace myofield::dicom {
namespace {

std::vector<DcmItem*> allItemsOf(DcmItem& parent, const DcmTagKey& tag) {
    std::vector<DcmItem*> items;
    DcmSequenceOfItems* sequence = nullptr;
    if (parent.findAndGetSequence(tag, sequence).bad()) return items;
    for (DcmObject* item = nullptr; (item = sequence->nextInContainer(item)) != nullptr;) {
        items.push_back(static_cast<DcmItem*>(item));
    }
    return items;
}

/// One that counts from 1, and is not absurd.
std::optional<int> ordinalOf(DcmItem* item, const DcmTagKey& tag) {
    const double number = item != nullptr ? numberOf(*item, tag).value_or(0) : 0;
    if (number < 1 || number > UINT16_MAX) return std::nullopt;
    return static_cast<int>(number);
}

/// The frames of any type of SEG, as segment numbers.
class SegmentFrames {
public:
    SegmentFrames(DcmDataset& seg, std::size_t count) : type_(textOf(seg, DCM_SegmentationType)) {
        const auto whole = [&](const DcmTagKey& tag) { return ordinalOf(&seg, tag).value_or(0); };
        const Extent extent = checkedExtent(whole(DCM_Columns), whole(DCM_Rows));
        if (count == 0 ||
            numberOf(seg, DCM_NumberOfFrames).value_or(1) != static_cast<double>(count)) {
            fail("it is damaged: it does not describe each of its frames");
        }
        if (whole(DCM_BitsAllocated) == 1) {
            findBits(seg, count * extent.size());
        } else {
            half_ = ordinalOf(&seg, DCM_MaximumFractionalValue).value_or(1) / 2.0;
            // A label map's palette only colours it.
            seg.putAndInsertString(DCM_PhotometricInterpretation, "MONOCHROME2");
            samples_ = decodePixels(seg, checkedLayout(seg));
        }
        frame_ = Image<std::uint16_t>(extent.columns, extent.rows);
    }

    bool isLabelMap() const { return type_ == "LABELMAP"; }
    int columns() const { return frame_.columns(); }
    int rows() const { return frame_.rows(); }

    const Image<std::uint16_t>& at(int index, int segment) {
        if (bits_ != nullptr) {
            for (std::size_t bit = index * frame_.size(); std::uint16_t & value : frame_) {
                value = (bits_[bit / 8] >> bit % 8 & 1) * segment;
                ++bit;
            }
            return frame_;
        }
        Image<float> stored(columns(), rows());
        samples_.rescaleInto(stored, index, 1, 0);
        std::ranges::transform(stored, frame_.begin(), [&](float value) {
            if (isLabelMap()) return static_cast<int>(std::clamp<float>(value, 0, UINT16_MAX));
            return value >= half_ ? segment : 0;
        });
        return frame_;
    }

private:
    void findBits(DcmDataset& seg, std::size_t pixels) {
        if (DcmXfer(seg.getOriginalXfer()).isEncapsulated()) {
            fail("compressed frames of one bit a pixel are not supported: save it uncompressed");
        }
        unsigned long bytes = 0;
        seg.findAndGetUint8Array(DCM_PixelData, bits_, &bytes);
        if (bits_ == nullptr || 8 * bytes < pixels) {
            fail("it is damaged: it has too little pixel data for its frames");
        }
    }

    std::string type_;
    Image<std::uint16_t> frame_;
    const Uint8* bits_ = nullptr;
    StoredPixels samples_;
    double half_ = 0.5;
};

void placePatch(DcmItem& seg, DcmItem* own, DcmItem* shared, LabelPatch& patch) {
    const Groups groups{seg, own, shared};
    Frame frame;
    readPlacement(groups, frame);
    patch.located = frame.located && frame.calibrated;
    patch.origin = frame.origin;
    patch.xStep = frame.spacing.x * frame.xDirection;
    patch.yStep = frame.spacing.y * frame.yDirection;
    patch.triggerMs =
        groups.number(DCM_CardiacSynchronizationSequence, DCM_NominalCardiacTriggerDelayTime);
    patch.phase =
        ordinalOf(itemOf(own, DCM_FrameContentSequence), DCM_TemporalPositionIndex).value_or(1) - 1;
    DcmItem* derivation = itemOf(own, DCM_DerivationImageSequence);
    if (derivation == nullptr) derivation = itemOf(shared, DCM_DerivationImageSequence);
    if (DcmItem* source = itemOf(derivation, DCM_SourceImageSequence)) {
        patch.sourceUid = textOf(*source, DCM_ReferencedSOPInstanceUID);
        if (const auto number = ordinalOf(source, DCM_ReferencedFrameNumber)) {
            patch.sourceFrame = *number - 1;
        }
    }
}

void nameSegments(DcmDataset& seg, ForeignLabels& labels) {
    for (DcmItem* segment : allItemsOf(seg, DCM_SegmentSequence)) {
        const auto named = labels.names.find(ordinalOf(segment, DCM_SegmentNumber).value_or(0));
        if (named == labels.names.end()) continue;
        put(*segment, DCM_SpecificCharacterSet, textOf(seg, DCM_SpecificCharacterSet));
        named->second = unicodeOf(*segment, DCM_SegmentLabel);
        if (DcmItem* code = itemOf(segment, DCM_SegmentedPropertyTypeCodeSequence)) {
            named->second += concat(" (", unicodeOf(*code, DCM_CodeMeaning), ")");
        }
    }
}

}  // namespace

ForeignLabels readSegmentation(const std::string& bytes) {
    prepareToolkit();
    DcmFileFormat file;
    parseFile(bytes, file);
    DcmDataset& seg = *file.getDataset();
    if (!seg.tagExists(DCM_SegmentationType)) {
        fail("it is ", otherContent(seg).value_or("an image"), ", not a DICOM SEG");
    }
    const std::vector<DcmItem*> perFrame = allItemsOf(seg, DCM_PerFrameFunctionalGroupsSequence);
    DcmItem* shared = itemOf(&seg, DCM_SharedFunctionalGroupsSequence);
    SegmentFrames frames(seg, perFrame.size());
    ForeignLabels labels{.extent = {frames.columns(), frames.rows(), 0, 1},
                         .patientId = unicodeOf(seg, DCM_PatientID)};
    for (int index = 0; index < std::ssize(perFrame); ++index) {
        DcmItem* identity = itemOf(perFrame[index], DCM_SegmentIdentificationSequence);
        if (identity == nullptr) identity = itemOf(shared, DCM_SegmentIdentificationSequence);
        const std::optional<int> segment = ordinalOf(identity, DCM_ReferencedSegmentNumber);
        if (!segment && !frames.isLabelMap()) fail("it is damaged: a frame names no segment");
        LabelPatch patch;
        placePatch(seg, perFrame[index], shared, patch);
        labels.extent.phases = std::max(labels.extent.phases, patch.phase + 1);
        labels.add(std::move(patch), frames.at(index, segment.value_or(1)));
    }
    nameSegments(seg, labels);
    return labels;
}

}  // namespace myofield::dicom
