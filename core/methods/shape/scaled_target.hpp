#pragma once

#include "core/methods/shape/fit.hpp"

namespace myofield::shape {

double startRadiusMm(const Problem& problem);

/// A problem as the kernels see it, for samples that lie `sampleStep` radii apart. Its distances go
/// to `distance`, which must outlive it. Throws an Error if the problem is unsound.
Target scaledTarget(const Problem& problem, double sampleStep, Image<float>& distance);

}  // namespace myofield::shape
