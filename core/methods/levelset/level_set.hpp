#pragma once

#include <functional>

#include "core/compute/run_control.hpp"
#include "core/compute/summary.hpp"
#include "core/methods/levelset/byte_volume.hpp"
#include "core/methods/levelset/options.hpp"
#include "core/methods/levelset/problem.hpp"

namespace myofield::levelset {

/// The evolution, while it runs or at its end.
struct State {
    ByteVolume<Phi> phi;            ///< inside where it exceeds phiContour
    LabelVolume active;             ///< empty unless there is a preview and the list holds any
    std::vector<StepCount> counts;  ///< one for each step so far
    IntensityWindow window;

    LabelVolume mask() const;
    double updates() const;
    /// The share of the volume that each step updated.
    std::vector<double> activeShares() const;
    double peakActiveShare() const;
};

/// Where a run's time went. A GPU's set-up ends during its first steps.
struct StageSeconds {
    double load = 0;  ///< beyond the survey, during which a GPU loads
    double survey = 0;
    double setUp = 0;
    double steps = 0;
    double read = 0;
};

struct Result : State {
    Summary summary;
    StageSeconds seconds;
};

/// May be empty. It is called on the solver's thread.
using Preview = std::function<void(const State&)>;

/// Grows the seeds through the tissue that they lie in, until the contour rests. It takes new
/// values of parameterTable() from RunControl::retune.
Result solve(const Problem& problem, const Options& options, const Backend& backend,
             RunControl& control, const Preview& preview = {});

}  // namespace myofield::levelset
