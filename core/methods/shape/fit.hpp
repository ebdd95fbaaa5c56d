#pragma once

#include <functional>
#include <numbers>

#include "core/base/parameters.hpp"
#include "core/compute/run_control.hpp"
#include "core/compute/summary.hpp"
#include "core/methods/shape/models.hpp"
#include "core/methods/shape/search.hpp"

// Fits a weighted sum of example shapes, with its scales, rotation and translation, to a rough
// segmentation (Yousef and Abdelmunim).
namespace myofield::shape {

/// How far a fit may stray from its starting pose, each way.
struct Bounds {
    double shift = 1;    ///< in starting radii, along each axis
    double size = 2;     ///< a factor
    double stretch = 2;  ///< a factor on the ratio of the two radii
    double turn = std::numbers::pi;
};

struct Problem {
    Image<float> distance;  ///< to the rough segmentation's outline, in mm, positive inside
    ImagePoint origin;      ///< where the first pixel of `distance` lies in the slice
    Spacing pixel;          ///< of `distance`
    Spacing spacing;        ///< of the slice
    Pose start;
    Bounds bounds;
    bool whole = false;  ///< nothing of the object is hidden, so the shape should not overhang it
};

/// Starts from the mask's own centre and size. Throws an Error if it is empty.
Problem problemOfMask(MaskView mask, Spacing spacing);

struct Options {
    Optimizer optimizer = Optimizer::Pattern;
    Form form = Form::Default;
    int population = 50;
    int starts = 8;
    int randomSeed = 1;
    int maxSteps = 2000;
};

/// Adds the parameters of Options to the table of a struct that derives from it.
template <class Derived>
ParameterTable<Derived> withFitParameters(ParameterTable<Derived> table) {
    return table
        .add(&Options::optimizer, {.name = "optimizer",
                                   .label = "Optimiser",
                                   .help = "Pattern search, or the genetic algorithm",
                                   .choices = {"pattern", "genetic"}})
        .add(&Options::form,
             {.name = "form",
              .label = "Form",
              .help = "The default bears hidden and leaking outlines; published is the paper's",
              .choices = {"default", "published"},
              .advanced = true})
        .add(&Options::population, {.name = "population",
                                    .label = "Population",
                                    .help = "Candidates in a generation of the genetic algorithm",
                                    .minimum = 8,
                                    .maximum = mostCandidates,
                                    .advanced = true})
        .add(&Options::starts, {.name = "starts",
                                .label = "Starts",
                                .help = "Independent searches for each shape; the best is kept",
                                .minimum = 1,
                                .maximum = 256,
                                .advanced = true})
        .add(&Options::randomSeed, {.name = "random-seed",
                                    .label = "Random seed",
                                    .help = "The same number repeats a result exactly",
                                    .maximum = 1e9,
                                    .advanced = true})
        .add(&Options::maxSteps, {.name = "max-steps",
                                  .label = "Most steps",
                                  .help = "Polls or generations after which the search gives up",
                                  .minimum = 1,
                                  .maximum = 1e6,
                                  .advanced = true});
}

/// ModelSet::place draws it.
struct Fit {
    Pose pose;
    std::vector<double> weights;  ///< positive, with a sum of 1
    double energy = HUGE_VAL;
    long evaluations = 0;
};

struct Fitted {
    std::vector<Fit> fits;
    Summary summary;
};

using FitPreview = std::function<void(const std::vector<Fit>& best, long steps)>;

/// Solves a batch of problems. Each gets the result that it would alone.
Fitted fit(const std::vector<Problem>& problems, const ModelSet& models, const Options& options,
           const Backend& backend, RunControl& control, const FitPreview& preview = {});

}  // namespace myofield::shape
