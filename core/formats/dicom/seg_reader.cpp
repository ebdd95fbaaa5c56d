#include <dcmtk/dcmdata/dcxfer.h>

#include "core/base/error.hpp"
#include "core/formats/dicom/functional_groups.hpp"
#include "core/formats/dicom/label_items.hpp"
#include "core/formats/dicom/pixels.hpp"
#include "core/formats/dicom/tags.hpp"

namespace myofield::dicom {
namespace {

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
            // A label map's palette only colours it.
            seg.putAndInsertString(DCM_PhotometricInterpretation, "MONOCHROME2");
            samples_ = decodePixels(seg, checkedLayout(seg));
        }
        frame_ = Image<std::uint16_t>(extent.columns, extent.rows);
        background_ = ordinalOf(&seg, DCM_PixelPaddingValue).value_or(0);
        // Some writers store a mask of 0 and 1, and still declare that a whole pixel is 255.
        if (bits_ == nullptr && !isLabelMap() && exceedsOne(static_cast<int>(count))) {
            half_ = ordinalOf(&seg, DCM_MaximumFractionalValue).value_or(UINT8_MAX) / 2.0;
        }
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
            if (!isLabelMap()) return value >= half_ ? segment : 0;
            const int number = static_cast<int>(std::clamp<float>(value, 0, UINT16_MAX));
            return number == background_ ? 0 : number;
        });
        return frame_;
    }

private:
    bool exceedsOne(int count) const {
        Image<float> stored(columns(), rows());
        for (int index = 0; index < count; ++index) {
            samples_.rescaleInto(stored, index, 1, 0);
            if (std::ranges::max(stored) > 1) return true;
        }
        return false;
    }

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
    int background_ = 0;  ///< of a label map
};

void placePatch(DcmItem& seg, DcmItem* own, DcmItem* shared, LabelPatch& patch) {
    const Groups groups{seg, own, shared};
    Frame frame;
    readPlacement(groups, frame);
    patch.located = frame.located && frame.calibrated;
    patch.origin = frame.origin;
    patch.xStep = frame.spacing.x * frame.xDirection;
    patch.yStep = frame.spacing.y * frame.yDirection;
    patch.thicknessMm = frame.spacing.z;
    patch.triggerMs =
        groups.number(DCM_CardiacSynchronizationSequence, DCM_NominalCardiacTriggerDelayTime);
    patch.phase =
        ordinalOf(itemOf(own, DCM_FrameContentSequence), DCM_TemporalPositionIndex).value_or(1) - 1;
    DcmItem* holder = itemOf(own, DCM_DerivationImageSequence) != nullptr ? own : shared;
    for (DcmItem* derivation : allItemsOf(holder, DCM_DerivationImageSequence)) {
        addSources(derivation, DCM_SourceImageSequence, patch);
    }
}

void nameSegments(DcmDataset& seg, ForeignLabels& labels) {
    for (DcmItem* segment : allItemsOf(&seg, DCM_SegmentSequence)) {
        const auto named = labels.names.find(ordinalOf(segment, DCM_SegmentNumber).value_or(0));
        if (named == labels.names.end()) continue;
        named->second = nestedText(seg, *segment, DCM_SegmentLabel);
        DcmItem* type = itemOf(segment, DCM_SegmentedPropertyTypeCodeSequence);
        if (type == nullptr) continue;
        SegmentCode code{textOf(*type, DCM_CodeValue), nestedText(seg, *type, DCM_CodeMeaning)};
        // "Ventricle" may have its side as a modifier.
        for (DcmItem* modifier : allItemsOf(type, DCM_SegmentedPropertyTypeModifierCodeSequence)) {
            code.meaning += ", " + nestedText(seg, *modifier, DCM_CodeMeaning);
        }
        labels.codes[named->first] = std::move(code);
    }
}

}  // namespace

ForeignLabels readSegmentation(DcmDataset& seg) {
    const std::vector<DcmItem*> perFrame = allItemsOf(&seg, DCM_PerFrameFunctionalGroupsSequence);
    DcmItem* shared = itemOf(&seg, DCM_SharedFunctionalGroupsSequence);
    SegmentFrames frames(seg, perFrame.size());
    ForeignLabels labels{.extent = {frames.columns(), frames.rows(), 0, 1}};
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
