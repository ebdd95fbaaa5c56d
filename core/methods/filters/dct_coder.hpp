#pragma once

#include "core/compute/run_control.hpp"
#include "core/methods/filters/filters.hpp"
#include "core/methods/filters/formulas/dct.hpp"

// Both directions work by tiles, so the GPU's memory does not limit the size of an image.
namespace myofield::filters {

/// An image as quantised 8 x 8 DCT blocks.
struct DctImage {
    DctImage() = default;
    /// With room for the coefficients, which are left unset.
    DctImage(SampleType sampleType, Extent size, int channelCount);

    SampleType type = SampleType::UInt8;
    Extent extent;
    int channels = 1;
    Quantiser quantiser;
    Raster coefficients;  ///< laid out as coefficientPlanes() says
};

struct DctEncoding {
    DctImage coded;
    Raster decoded;
    double psnr = 0;  ///< of `decoded`, in dB, with the samples' range as peak; infinite if exact
    Summary summary;  ///< the rest is unset if the run was cancelled
};

DctEncoding encodeDct(const Raster& image, const DctOptions& options, const Backend& backend,
                      RunControl& control);

Filtered decodeDct(const DctImage& coded, const Backend& backend, RunControl& control);

}  // namespace myofield::filters
