#pragma once

#include "core/methods/filters/cpu/fourier.hpp"
#include "core/methods/filters/formulas/shading.hpp"

namespace myofield::filters {

/// Filters the grids in place. `sums`, unless null, gets their sums beforehand.
void convolveGrids(const Fourier& fourier, Planes grids, const Response& response, float* sums,
                   int threads);

}  // namespace myofield::filters
