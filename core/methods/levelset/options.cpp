#include "core/methods/levelset/options.hpp"

namespace myofield::levelset {

const ParameterTable<Options>& parameterTable() {
    constexpr double brightest = 1e9;
    static const ParameterTable<Options> table =
        ParameterTable<Options>()
            .add(&Options::windowScale,
                 {.name = "window-scale",
                  .label = "Window scale",
                  .help = "Moves the window's edges away from the seeds' intensity, or towards it",
                  .minimum = 0.1,
                  .maximum = 5})
            .add(&Options::windowCentre,
                 {.name = "window-centre",
                  .label = "Window centre",
                  .help = "The middle of the wanted intensities; 0 takes it from the seeds",
                  .minimum = -brightest,
                  .maximum = brightest})
            .add(&Options::halfWidth,
                 {.name = "half-width",
                  .label = "Half-width",
                  .help = "Half the range of the wanted intensities; 0 takes it from the seeds",
                  .maximum = brightest})
            .add(&Options::curvature,
                 {.name = "curvature",
                  .label = "Curvature",
                  .help = "The weight of smoothness against the image; more stops thin leaks",
                  .maximum = 0.95})
            .add(&Options::form,
                 {.name = "form",
                  .label = "Form",
                  .help = "The published form reads raw intensities and moves every level",
                  .choices = {"robust", "published"},
                  .advanced = true})
            .add(&Options::variant,
                 {.name = "variant",
                  .label = "Variant",
                  .help = "Which voxels a step updates; the last two are baselines",
                  .choices = {"sparse", "narrow-band", "dense"},
                  .advanced = true})
            .add(&Options::denoise, {.name = "denoise",
                                     .label = "Reduce noise",
                                     .help = "Smooths the image as far as its noise demands",
                                     .advanced = true})
            .add(&Options::removeShading,
                 {.name = "remove-shading",
                  .label = "Remove shading",
                  .help = "Lets the window follow the tissue's brightness across the volume",
                  .advanced = true})
            .add(&Options::maxSteps, {.name = "max-steps",
                                      .label = "Step limit",
                                      .help = "Stops a run that has not come to rest",
                                      .minimum = 1,
                                      .maximum = 1e7,
                                      .advanced = true});
    return table;
}

}  // namespace myofield::levelset
