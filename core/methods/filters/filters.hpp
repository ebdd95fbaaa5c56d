#pragma once

#include "core/base/geometry.hpp"
#include "core/base/points.hpp"
#include "core/base/raster.hpp"
#include "core/compute/summary.hpp"
#include "core/methods/filters/options.hpp"

// Each filter gives a new raster, of its input's extent. An alpha channel passes through.
namespace myofield::filters {

/// Where a raster lies in the patient, and in time.
struct Placement {
    Geometry geometry;
    double phaseStepMs = 0;  ///< 0 if unknown
};

struct Filtered {
    Raster image;
    Summary summary;
    /// Sobel only: the factor from the gradient's magnitude to the samples of `image`.
    double scale = 1;
};

/// Integers spread over the whole of their type, and floats over their own range.
Filtered equalise(const Raster& image, const EqualiseOptions& options, const Backend& backend);

/// The homomorphic filter, which evens out coil shading and thin cloud. A picture has no spacing.
Filtered flatten(const Raster& image, std::optional<Spacing> spacing,
                 const HomomorphicOptions& options, const Backend& backend);

/// Sobel's magnitude in the input's type, or Canny's lines in 8 bits. The result has no alpha, and
/// is grey unless the channels are filtered one by one.
Filtered findEdges(const Raster& image, Spacing spacing, const EdgeOptions& options,
                   const Backend& backend);

}  // namespace myofield::filters
