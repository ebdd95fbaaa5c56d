#pragma once

#include "core/base/parameters.hpp"
#include "core/methods/levelset/activity.hpp"

namespace myofield::levelset {

enum class Form {
    Robust,     ///< smoothed, shading removed, a thin front
    Published,  ///< raw intensities, a window centred on the tissue, every level moving
};

struct Options {
    Form form = Form::Robust;
    Variant variant = Variant::Sparse;
    double windowCentre = 0;  ///< 0 takes it from the seeds
    double halfWidth = 0;     ///< likewise
    double windowScale = 1;
    double curvature = 0.4;
    bool denoise = true;
    bool removeShading = true;
    int maxSteps = 20000;
};

const ParameterTable<Options>& parameterTable();

}  // namespace myofield::levelset
