#pragma once

#include "core/methods/filters/formulas/shading.hpp"

namespace myofield::filters {

/// Filters the grids in place. `sums`, unless null, gets their sums beforehand.
void convolveOnDevice(Planes grids, const Response& response, float* sums);

}  // namespace myofield::filters
