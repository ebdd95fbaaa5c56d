#pragma once

#include "core/base/parameters.hpp"

namespace myofield::motion {

enum class Form { Default, Published };
enum class Optimizer { LevenbergMarquardt, GaussNewton };
/// Auto works in plane where slices are over twice as far apart as pixels, and in 3D otherwise.
enum class Dimensions { Auto, Two, Three };

/// parameters() gives each member's unit, range and meaning.
struct Options {
    Form form = Form::Default;
    Optimizer optimizer = Optimizer::LevenbergMarquardt;
    Dimensions dimensions = Dimensions::Auto;
    double latticeMm = 5;
    double smoothness = 0.01;
    int levels = 4;
    int nodes = 24;
    int iterations = 0;
    double tolerance = 0.01;
    bool operator==(const Options&) const = default;
};

const ParameterTable<Options>& parameters();

}  // namespace myofield::motion
