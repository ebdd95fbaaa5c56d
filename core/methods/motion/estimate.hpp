#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/compute/run_control.hpp"
#include "core/compute/summary.hpp"
#include "core/methods/motion/field.hpp"
#include "core/methods/motion/options.hpp"

namespace myofield::motion {

struct Estimate {
    Field field;
    /// The mean squared difference after each iteration, as a share of the first. Levels differ in
    /// blur, so it steps up where a finer one begins.
    std::vector<float> errorCurve;
    /// `steps` counts iterations. A cancelled run keeps the field that it had reached.
    Summary summary;
};

/// Hears the field and the error curve so far, on the solver's thread.
using Preview = std::function<void(const Estimate&)>;

/// The field that makes moving(p + u(p)) most like fixed(p), for two volumes of one phase. Throws
/// an Error if they differ in size or hold a value that is not finite.
Estimate estimate(const Volume<float>& fixed, const Volume<float>& moving, Spacing spacing,
                  const Options& options, const Backend& backend, RunControl& control,
                  const Preview& preview = {});

struct ImagePair {
    ImageView<const float> fixed;
    ImageView<const float> moving;
};

/// The same for any number of 2D pairs of one size, in one batch. Pair i is slice i of the field.
Estimate estimatePairs(std::span<const ImagePair> pairs, Spacing spacing, const Options& options,
                       const Backend& backend, RunControl& control, const Preview& preview = {});

}  // namespace myofield::motion
