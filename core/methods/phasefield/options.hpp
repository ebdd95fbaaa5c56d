#pragma once

#include "core/base/parameters.hpp"
#include "core/methods/phasefield/evolution.hpp"

namespace myofield::phasefield {

/// Where the forcing F comes from.
enum class Target {
    LvCavity,  ///< a search for the wall around each seed
    Region,    ///< the intensities under the seeds
    Paper,     ///< a constant, on the unit square, until a stop time
};

struct Options {
    Target target = Target::LvCavity;
    Form form = Form::Default;
    double windowPercent = 30;
    double smoothingMm = 1.5;
    double reachMm = 90;
    double paperForcing = 100;
    double paperLambda = 1;
    double paperSigma = 0.005;
    double stopTime = 0.013;  ///< for ACDC's RV, the paper's example, 0.009 to 0.013 is best
    double tolerance = 1e-3;
    int maxSteps = 1'000'000;
    solve::GmresVariant gmres = solve::GmresOptions().variant;
    double gmresTolerance = solve::GmresOptions().tolerance;
    int gmresIterations = solve::GmresOptions().maxIterations;
};

const ParameterTable<Options>& parameters();

}  // namespace myofield::phasefield
