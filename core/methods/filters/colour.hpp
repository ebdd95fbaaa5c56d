#pragma once

#include "core/base/raster.hpp"
#include "core/methods/filters/planes.hpp"

namespace myofield::filters {

/// 0.299 R + 0.587 G + 0.114 B, in the image's own type.
Raster brightnessOf(const Raster& image);

/// How a change of brightness reaches the channels: by its difference, or by its ratio.
enum class Recolouring { Shift, Scale };

/// Fills the RGB of `result` with that of `image`, its brightness moved from `before` to `after`.
void recolour(const Raster& image, const Raster& before, const Raster& after,
              Recolouring recolouring, Raster& result);

}  // namespace myofield::filters
