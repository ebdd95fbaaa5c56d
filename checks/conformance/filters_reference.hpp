#pragma once

#include "core/methods/filters/filters.hpp"

// The filters as plain loops in double precision, written from their definitions.
namespace myofield::conformance {

/// Noise over a ramp, with a dark corner. Integers use part of their type's range.
Raster filterTestImage(SampleType type, Extent extent, unsigned seed = 1);

/// Onto `black` to `white`, by the rank of each value among all frames.
Volume<double> referenceEqualised(const Volume<float>& image, double black, double white);
/// Of 8-bit values, onto 0 to 255.
Volume<double> referenceAdaptive(const Volume<float>& image, int tiles, double clipLimit);
Volume<double> referenceSobel(const Volume<float>& image);
/// Without smoothing. The thresholds are shares of the steepest gradient.
Volume<double> referenceCanny(const Volume<float>& image, double weak, double strong);
/// By direct convolution at every pixel.
Volume<double> referenceHomomorphic(const Volume<float>& image, Spacing spacing,
                                    const filters::HomomorphicOptions& options);
/// Frequency (x % 8, y % 8) of the block that holds (x, y).
double referenceDct(ImageView<const float> image, double centre, int x, int y);

}  // namespace myofield::conformance
