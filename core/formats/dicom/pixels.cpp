#include "core/formats/dicom/pixels.hpp"

#include <dcmtk/dcmdata/dcdatset.h>
#include <dcmtk/dcmdata/dcpixel.h>
#include <dcmtk/dcmdata/dcpixseq.h>
#include <dcmtk/dcmdata/dcpxitem.h>
#include <dcmtk/dcmimgle/dcmimage.h>

#include <cstring>

#include "core/base/error.hpp"
#include "core/base/vectorised.hpp"
#include "core/formats/dicom/jpeg2000.hpp"
#include "core/formats/dicom/limits.hpp"
#include "core/formats/dicom/tags.hpp"

namespace myofield::dicom {
namespace {

DcmPixelData& pixelElement(DcmDataset& dataset) {
    DcmElement* element = nullptr;
    dataset.findAndGetElement(DCM_PixelData, element);
    auto* pixels = dynamic_cast<DcmPixelData*>(element);
    if (pixels == nullptr) fail("it is truncated: it has no pixel data");
    return *pixels;
}

/// The pieces of compressed pixel data; none if it is not compressed.
std::vector<std::string_view> fragmentsOf(DcmDataset& dataset) {
    DcmPixelSequence* sequence = nullptr;
    pixelElement(dataset).getEncapsulatedRepresentation(dataset.getOriginalXfer(), nullptr,
                                                        sequence);
    std::vector<std::string_view> fragments;
    if (sequence == nullptr) return fragments;
    DcmObject* item = sequence->nextInContainer(nullptr);  // the table of offsets
    while (item != nullptr && (item = sequence->nextInContainer(item)) != nullptr) {
        Uint8* data = nullptr;
        static_cast<DcmPixelItem*>(item)->getUint8Array(data);
        if (data != nullptr)
            fragments.emplace_back(reinterpret_cast<char*>(data), item->getLength());
    }
    if (fragments.empty()) fail("it is damaged: its compressed pixel data is empty");
    return fragments;
}

void checkClaim(DcmDataset& dataset, const PixelLayout& layout) {
    std::uint64_t packed = 0;
    for (const std::string_view fragment : fragmentsOf(dataset)) packed += fragment.size();
    const std::uint64_t held = packed > 0 ? packed : pixelElement(dataset).getLengthField();
    const bool halfChroma = textOf(dataset, DCM_PhotometricInterpretation).ends_with("_422");
    const std::uint64_t needed = halfChroma ? layout.bytes() / 3 * 2 : layout.bytes();
    if (needed > (packed > 0 ? std::min(maxFileBytes, expansionLimit(packed)) : held)) {
        fail("its header claims an image of ", toText(layout.extent), ", too large for its ", held,
             " bytes of pixel data");
    }
}

/// DCMTK pads a JPEG image that is smaller than its header says, so this looks at the frame marker.
void checkJpegSize(std::string_view jpeg, const Extent& extent) {
    const auto word = [&](std::size_t at) {
        return static_cast<std::uint8_t>(jpeg[at]) << 8 | static_cast<std::uint8_t>(jpeg[at + 1]);
    };
    if (!jpeg.starts_with("\xff\xd8")) return;
    for (std::size_t at = 2; at + 9 <= jpeg.size() && word(at) > 0xff00; at += 2 + word(at + 2)) {
        if (word(at) < 0xffc0 || word(at) > 0xffc3) continue;
        if (word(at + 5) == extent.rows && word(at + 7) == extent.columns) return;
        fail("it is damaged: its JPEG image is not the size that its header gives");
    }
}

void decompress(DcmDataset& dataset, const PixelLayout& layout) {
    const E_TransferSyntax syntax = dataset.getOriginalXfer();
    const std::vector<std::string_view> fragments = fragmentsOf(dataset);
    if (fragments.empty()) return;
    if (syntax == EXS_JPEG2000 || syntax == EXS_JPEG2000LosslessOnly) {
        const std::vector<std::uint8_t> samples = decodeJpeg2000(fragments, layout);
        dataset.putAndInsertUint8Array(DCM_PixelData, samples.data(), samples.size());
        if (layout.samplesPerPixel == 1) return;
        dataset.putAndInsertUint16(DCM_PlanarConfiguration, 0);
        const std::string model = textOf(dataset, DCM_PhotometricInterpretation);
        dataset.putAndInsertString(DCM_PhotometricInterpretation,
                                   model.starts_with("YBR_FULL") ? "YBR_FULL" : "RGB");
        return;
    }
    checkJpegSize(fragments.front(), layout.extent);
    const OFCondition status = dataset.chooseRepresentation(EXS_LittleEndianExplicit, nullptr);
    if (status.bad()) {
        fail("cannot decode its pixels, stored as ", DcmXfer(syntax).getXferName(), " (",
             status.text(), ")");
    }
    dataset.removeAllButCurrentRepresentations();
}

StoredPixels luminanceOf(DcmDataset& dataset, const Extent& extent) {
    DicomImage image(&dataset, EXS_LittleEndianExplicit);
    const auto grey = std::make_shared<Volume<std::uint8_t>>(extent);
    for (int frame = 0; frame < extent.slices; ++frame) {
        const auto* rgb = static_cast<const std::uint8_t*>(image.getOutputData(8, frame));
        if (rgb == nullptr || image.isMonochrome() != 0) {
            fail("cannot read its colour pixels (", DicomImage::getString(image.getStatus()), ")");
        }
        for (std::uint8_t& value : grey->frame(frame)) {
            value = static_cast<std::uint8_t>((299 * rgb[0] + 587 * rgb[1] + 114 * rgb[2] + 500) /
                                              1000);
            rgb += 3;
        }
    }
    return {{.extent = extent, .bitsAllocated = 8, .bitsStored = 8, .colour = true},
            {grey, grey->data()}};
}

template <class Sample, class Whole>
void rescaleSamples(const std::uint8_t* bytes, const PixelLayout& layout, ImageView<float> image,
                    double slope, double intercept) {
    // Shifting up drops the bits above the stored ones; shifting back extends the sign.
    const int up = 32 - layout.bitsStored - layout.lowBit;
    const int down = 32 - layout.bitsStored;
    const std::size_t count = image.size();
    vectorised([=] {
        for (std::size_t i = 0; i < count; ++i) {
            Sample sample;
            std::memcpy(&sample, bytes + i * sizeof sample, sizeof sample);
            const Whole value = static_cast<Whole>(std::uint32_t{sample} << up) >> down;
            image.data[i] = static_cast<float>(value * slope + intercept);
        }
    });
}

template <class Whole>
auto rescalerFor(int bitsAllocated) {
    if (bitsAllocated == 8) return rescaleSamples<std::uint8_t, Whole>;
    if (bitsAllocated == 16) return rescaleSamples<std::uint16_t, Whole>;
    return rescaleSamples<std::uint32_t, Whole>;
}

std::int64_t wholeOf(DcmDataset& dataset, const DcmTagKey& tag, std::int64_t fallback) {
    return static_cast<std::int64_t>(numberOf(dataset, tag).value_or(fallback));
}

}  // namespace

Extent claimedExtent(DcmDataset& dataset) {
    return checkedExtent(wholeOf(dataset, DCM_Columns, 0), wholeOf(dataset, DCM_Rows, 0),
                         std::max<std::int64_t>(1, wholeOf(dataset, DCM_NumberOfFrames, 1)));
}

PixelLayout checkedLayout(DcmDataset& dataset) {
    pixelElement(dataset);
    const Extent extent = claimedExtent(dataset);
    const std::int64_t samples = wholeOf(dataset, DCM_SamplesPerPixel, 1);
    const std::int64_t allocated = wholeOf(dataset, DCM_BitsAllocated, 0);
    const std::int64_t stored = wholeOf(dataset, DCM_BitsStored, allocated);
    const bool wideIsSupported = dataset.getOriginalXfer() != EXS_BigEndianExplicit;
    if ((samples != 1 && samples != 3) || stored < 1 || stored > allocated ||
        (allocated != 8 && allocated != 16 && (allocated != 32 || !wideIsSupported))) {
        fail("its pixel format is not supported: ", samples, " samples of ", stored, " bits in ",
             allocated);
    }
    const std::int64_t lowBit = wholeOf(dataset, DCM_HighBit, stored - 1) + 1 - stored;
    const PixelLayout layout{
        .extent = extent,
        .samplesPerPixel = static_cast<int>(samples),
        .bitsAllocated = static_cast<int>(allocated),
        .bitsStored = static_cast<int>(stored),
        .lowBit = lowBit > 0 && lowBit + stored <= allocated ? static_cast<int>(lowBit) : 0,
        .isSigned = wholeOf(dataset, DCM_PixelRepresentation, 0) == 1,
        .colour =
            samples == 3 || textOf(dataset, DCM_PhotometricInterpretation) == "PALETTE COLOR"};
    checkClaim(dataset, layout);
    return layout;
}

StoredPixels decodePixels(DcmDataset& dataset, const PixelLayout& layout) {
    decompress(dataset, layout);
    if (layout.colour) return luminanceOf(dataset, layout.extent);
    Uint8* samples = nullptr;
    pixelElement(dataset).getUint8Array(samples);
    // A decoder may find that the compressed image is not what the header said.
    if (samples == nullptr || pixelElement(dataset).getLengthField() < layout.bytes() ||
        numberOf(dataset, DCM_BitsAllocated) != layout.bitsAllocated) {
        fail("it is damaged: its pixel data does not match its header");
    }
    const std::shared_ptr<DcmElement> owner(dataset.remove(DCM_PixelData));
    return {layout, {owner, samples}};
}

void StoredPixels::rescaleInto(ImageView<float> image, int frame, double slope,
                               double intercept) const {
    const auto rescale = layout.isSigned ? rescalerFor<std::int32_t>(layout.bitsAllocated)
                                         : rescalerFor<std::uint32_t>(layout.bitsAllocated);
    rescale(samples.get() + frame * image.size() * layout.bitsAllocated / 8, layout, image, slope,
            intercept);
}

}  // namespace myofield::dicom
