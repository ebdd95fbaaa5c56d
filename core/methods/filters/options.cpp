#include "core/methods/filters/options.hpp"

namespace myofield::filters {
namespace {

Parameter colourParameter() {
    return {.name = "colour",
            .label = "Colour",
            .help = "Filter a colour image through its brightness, or each channel on its own",
            .choices = {"brightness", "channels"},
            .advanced = true};
}

}  // namespace

const ParameterTable<EqualiseOptions>& equaliseParameters() {
    using Options = EqualiseOptions;
    static const auto table =
        ParameterTable<Options>()
            .add(&Options::method,
                 {.name = "method",
                  .label = "Method",
                  .help = "One curve for the image, or a contrast-limited curve for each tile",
                  .choices = {"global", "adaptive"}})
            .add(&Options::scope, {.name = "scope",
                                   .label = "Histogram of",
                                   .help = "Global: one curve for all frames, or one for each",
                                   .choices = {"stack", "frame"}})
            .add(&Options::clipLimit,
                 {.name = "clip-limit",
                  .label = "Contrast limit",
                  .help = "Adaptive: the most that a bin may hold, as a multiple of the mean bin",
                  .minimum = 1,
                  .maximum = 40})
            .add(&Options::tiles, {.name = "tiles",
                                   .label = "Tiles",
                                   .help = "Adaptive: tiles along each side",
                                   .minimum = 1,
                                   .maximum = 32})
            .add(&Options::colour, colourParameter());
    return table;
}

const ParameterTable<HomomorphicOptions>& homomorphicParameters() {
    using Options = HomomorphicOptions;
    static const auto table =
        ParameterTable<Options>()
            .add(&Options::scaleMm,
                 {.name = "scale",
                  .label = "Shading scale",
                  .unit = "mm",
                  .help =
                      "Sigma of the Gaussian that parts shading from detail; pixels in a picture",
                  .minimum = 2,
                  .maximum = 1000})
            .add(&Options::lowGain,
                 {.name = "low-gain",
                  .label = "Shading kept",
                  .help = "Gain on the shading's logarithm: 0 removes it, 1 keeps it"})
            .add(&Options::highGain, {.name = "high-gain",
                                      .label = "Detail gain",
                                      .help = "Gain on the detail's logarithm",
                                      .minimum = 0.5,
                                      .maximum = 2.5})
            .add(&Options::background,
                 {.name = "background",
                  .label = "Background",
                  .help =
                      "Pixels below this share of the mean, such as air, do not count as shading",
                  .advanced = true})
            .add(&Options::edgeStep,
                 {.name = "edge-step",
                  .label = "Tissue step",
                  .help =
                      "Shading: a relative step between neighbours above this is taken as anatomy",
                  .minimum = 0.01,
                  .maximum = 1,
                  .advanced = true})
            .add(&Options::form, {.name = "form",
                                  .label = "Form",
                                  .help = "Remove a coil's slopes, a picture's veil, or all low "
                                          "frequencies as published",
                                  .choices = {"auto", "shading", "veil", "published"},
                                  .advanced = true})
            .add(&Options::colour, colourParameter());
    return table;
}

const ParameterTable<EdgeOptions>& edgeParameters() {
    using Options = EdgeOptions;
    static const auto table =
        ParameterTable<Options>()
            .add(&Options::method,
                 {.name = "method",
                  .label = "Method",
                  .help = "The gradient's magnitude, or thin lines along its ridges",
                  .choices = {"sobel", "canny"}})
            .add(&Options::smoothingMm,
                 {.name = "smoothing",
                  .label = "Smoothing",
                  .unit = "mm",
                  .help = "Canny: sigma of the Gaussian applied first; pixels in a picture",
                  .maximum = 20})
            .add(&Options::weak,
                 {.name = "weak",
                  .label = "Weak edge",
                  .help = "Canny: a line goes on above this share of the steepest gradient"})
            .add(&Options::strong,
                 {.name = "strong",
                  .label = "Strong edge",
                  .help = "Canny: a line starts above this share of the steepest gradient"})
            .add(&Options::colour, colourParameter());
    return table;
}

const ParameterTable<DctOptions>& dctParameters() {
    static const auto table = ParameterTable<DctOptions>().add(
        &DctOptions::minPsnr,
        {.name = "min-psnr",
         .label = "Least PSNR",
         .unit = "dB",
         .help = "The decoded image is at least this good; the peak is the range of its samples",
         .minimum = 15,
         .maximum = 70});
    return table;
}

}  // namespace myofield::filters
