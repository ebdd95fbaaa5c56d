#include "core/methods/phasefield/options.hpp"

namespace myofield::phasefield {
namespace {

ParameterTable<Options> makeTable() {
    ParameterTable<Options> table;
    table.add(&Options::target,
              {.name = "target",
               .label = "Target",
               .help = "The LV cavity, any region that looks like its seeds, or the paper's "
                       "constant forcing",
               .choices = {"lv-cavity", "region", "paper"}});
    table.add(&Options::form, {.name = "form",
                               .label = "Integrator",
                               .help = "How the equation is stepped; the result is the same",
                               .choices = {"default", "published", "semi-implicit"}});
    table.add(&Options::windowPercent,
              {.name = "window",
               .label = "Intensity window",
               .unit = "%",
               .help = "Region: how far a pixel may differ from the seeds, of the range nearby",
               .minimum = 1,
               .maximum = 100});
    table.add(&Options::smoothingMm,
              {.name = "smoothing",
               .label = "Smoothing",
               .unit = "mm",
               .help = "Region: the front stays out of gaps of less than this radius",
               .minimum = 0.1,
               .maximum = 20});
    table.add(&Options::reachMm, {.name = "reach",
                                  .label = "Reach",
                                  .unit = "mm",
                                  .help = "Region: how far from the seeds it may extend",
                                  .minimum = 5,
                                  .maximum = 5000});
    table.add(&Options::paperForcing, {.name = "forcing",
                                       .label = "Forcing F",
                                       .help = "Paper: the front's speed on the unit square",
                                       .minimum = -1000,
                                       .maximum = 1000,
                                       .advanced = true});
    table.add(&Options::paperLambda, {.name = "lambda",
                                      .label = "Edge weight",
                                      .help = "Paper: how strongly an edge slows the front",
                                      .maximum = 1000,
                                      .advanced = true});
    table.add(&Options::paperSigma, {.name = "sigma",
                                     .label = "Edge blur",
                                     .help = "Paper: the blur before edges, of the image's side",
                                     .maximum = 0.1,
                                     .advanced = true});
    table.add(&Options::stopTime, {.name = "stop-time",
                                   .label = "Stop time",
                                   .help = "Paper: when to stop, since its front never rests",
                                   .minimum = 1e-6,
                                   .maximum = 1,
                                   .advanced = true});
    table.add(&Options::tolerance, {.name = "tolerance",
                                    .label = "Step tolerance",
                                    .help = "The error allowed in one step of the published form",
                                    .minimum = 1e-9,
                                    .maximum = 0.1,
                                    .advanced = true});
    table.add(&Options::maxSteps, {.name = "max-steps",
                                   .label = "Step limit",
                                   .help = "The run ends here even if the front still moves",
                                   .minimum = 1,
                                   .maximum = 1e9,
                                   .advanced = true});
    table.add(&Options::gmres, {.name = "gmres",
                                .label = "GMRES",
                                .help = "Semi-implicit: the fast linear solver, or the paper's",
                                .choices = {"tuned", "plain"},
                                .advanced = true});
    table.add(&Options::gmresTolerance,
              {.name = "gmres-tolerance",
               .label = "GMRES tolerance",
               .help = "Semi-implicit: the relative residual that ends a linear solve",
               .minimum = 1e-14,
               .maximum = 1e-4,
               .advanced = true});
    table.add(&Options::gmresIterations,
              {.name = "gmres-iterations",
               .label = "GMRES limit",
               .help = "Semi-implicit: the run fails if a linear solve needs more iterations",
               .minimum = 1,
               .maximum = 10000,
               .advanced = true});
    return table;
}

}  // namespace

const ParameterTable<Options>& parameters() {
    static const ParameterTable<Options> table = makeTable();
    return table;
}

}  // namespace myofield::phasefield
