#include "core/methods/motion/options.hpp"

namespace myofield::motion {

const ParameterTable<Options>& parameters() {
    static const auto table =
        ParameterTable<Options>()
            .add(&Options::form,
                 {.name = "form",
                  .label = "Form",
                  .help = "The published form is one scalar potential: it cannot twist, and folds",
                  .choices = {"default", "published"}})
            .add(&Options::latticeMm, {.name = "lattice",
                                       .label = "Lattice",
                                       .unit = "mm",
                                       .help = "The distance between nodes at the finest level",
                                       .minimum = 2,
                                       .maximum = 100})
            .add(&Options::smoothness,
                 {.name = "smoothness",
                  .label = "Smoothness",
                  .help = "The penalty on stretching; more gives a stiffer field that folds less",
                  .minimum = 0,
                  .maximum = 10})
            .add(&Options::dimensions,
                 {.name = "dimensions",
                  .label = "Dimensions",
                  .help = "Auto is 2 where slices are over twice as far apart as pixels, else 3",
                  .choices = {"auto", "2", "3"},
                  .advanced = true})
            .add(&Options::levels,
                 {.name = "levels",
                  .label = "Levels",
                  .help = "Each further level starts from a lattice twice as wide",
                  .minimum = 1,
                  .maximum = 6,
                  .advanced = true})
            .add(&Options::nodes, {.name = "nodes",
                                   .label = "Published nodes",
                                   .help = "The published form's nodes along the longest side",
                                   .minimum = 2,
                                   .maximum = 128,
                                   .advanced = true})
            .add(&Options::optimizer, {.name = "optimizer",
                                       .label = "Optimiser",
                                       .help = "Gauss-Newton takes undamped steps",
                                       .choices = {"levenberg-marquardt", "gauss-newton"},
                                       .advanced = true})
            .add(&Options::iterations, {.name = "iterations",
                                        .label = "Iterations",
                                        .help = "The most at each level; 0 is the form's own limit",
                                        .minimum = 0,
                                        .maximum = 1000,
                                        .advanced = true})
            .add(&Options::tolerance,
                 {.name = "tolerance",
                  .label = "Tolerance",
                  .help = "A level ends when a step gains less than this share of the cost",
                  .minimum = 0,
                  .maximum = 0.1,
                  .advanced = true});
    return table;
}

}  // namespace myofield::motion
