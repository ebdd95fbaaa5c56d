#pragma once

#include <cstdint>
#include <memory>

#include "core/base/volume.hpp"

class DcmDataset;

namespace myofield::dicom {

/// How a file says that its samples are stored.
struct PixelLayout {
    Extent extent;  ///< frames count as slices
    int samplesPerPixel = 1;
    int bitsAllocated = 16;
    int bitsStored = 16;
    int lowBit = 0;
    bool isSigned = false;
    bool colour = false;

    std::size_t bytes() const { return extent.size() * samplesPerPixel * bitsAllocated / 8; }
};

/// The size that the header gives, or an Error if it is beyond the limits.
Extent claimedExtent(DcmDataset& dataset);

/// The layout, or an Error if it is unsupported or claims more than the pixel data can hold.
PixelLayout checkedLayout(DcmDataset& dataset);

/// A file's frames, decompressed, with one little-endian sample a pixel.
struct StoredPixels {
    PixelLayout layout;
    std::shared_ptr<const std::uint8_t> samples;

    void rescaleInto(ImageView<float> image, int frame, double slope, double intercept) const;
};

/// Takes the pixel data out of the dataset. Colour becomes its luminance.
StoredPixels decodePixels(DcmDataset& dataset, const PixelLayout& layout);

}  // namespace myofield::dicom
