#pragma once

#include <optional>

#include "core/base/points.hpp"
#include "core/methods/filters/kernels.hpp"
#include "core/methods/filters/options.hpp"

// Each filter as a sequence of passes over planes that are already in the back end's memory.
namespace myofield::filters {

/// Throws an Error if a sample is not finite, or so large that its square is not.
Levels checkedLevels(Kernels& kernels, Planes in);

void equalisePlanes(Kernels& kernels, Planes in, Planes out, const EqualiseOptions& options);

void flattenPlanes(Kernels& kernels, Planes in, Planes out, std::optional<Spacing> spacing,
                   const HomomorphicOptions& options);

/// Returns the factor by which the magnitudes were scaled to fill an integer type; 1 for floats.
float sobelPlanes(Kernels& kernels, Planes in, Planes out);

void cannyPlanes(Kernels& kernels, Planes in, Planes out, Spacing spacing,
                 const EdgeOptions& options);

}  // namespace myofield::filters
