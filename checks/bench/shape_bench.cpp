#include "checks/bench/bench.hpp"
#include "checks/conformance/shape_scene.hpp"
#include "core/base/statistics.hpp"
#include "core/compute/parallel.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/methods/shape/target.hpp"

// The paper's size: 12 models of 128 x 128, a 512 x 512 target, and 20 runs of each solver.
namespace myofield::bench {
namespace {

using conformance::Occluder;
using conformance::ShapeScene;
using shape::Form;
using shape::Optimizer;

constexpr int shapeRuns = 20;

/// The three kinds of occluder take turns.
std::vector<ShapeScene> shapeScenes(shape::Structure structure, int side, double hiddenShare) {
    std::vector<ShapeScene> scenes;
    scenes.reserve(shapeRuns);
    for (int seed = 1; seed <= shapeRuns; ++seed) {
        scenes.push_back(
            conformance::shapeScene(shape::ModelSet::generated(structure), seed,
                                    {side, hiddenShare, static_cast<Occluder>(seed % 3)}));
    }
    return scenes;
}

/// Each run goes from the image and its seed to the mask, with a random seed of its own.
void recordShapeRuns(const Run& run, const std::string& variant,
                     const std::vector<ShapeScene>& scenes, shape::MethodOptions options) {
    conformance::fitScene(scenes.front(), {{.form = options.form, .maxSteps = 1}, options.models},
                          run.backend());
    std::vector<double> seconds, overlaps, energies, evaluations;
    for (const ShapeScene& scene : scenes) {
        const SegmentationResult result = conformance::fitScene(scene, options, run.backend());
        const Json& fit = result.details.at("fits").front();
        seconds.push_back(result.summary.seconds);
        overlaps.push_back(conformance::diceOf(result, scene));
        energies.push_back(fit.at("energy").get<double>());
        evaluations.push_back(fit.at("evaluations").get<double>());
        ++options.randomSeed;
    }
    const int side = scenes.front().truth.columns();
    run.record(variant, concat(side, "x", side), median(seconds),
               Json::object({{"runs", scenes.size()},
                             {"recovered", std::count_if(overlaps.begin(), overlaps.end(),
                                                         [](double d) { return d >= 0.95; })},
                             {"mean_dice", mean(overlaps)},
                             {"least_dice", quantile(overlaps, 0)},
                             {"mean_energy", mean(energies)},
                             {"energy_deviation", standardDeviation(energies)},
                             {"evaluations", median(evaluations)},
                             {"longest_seconds", quantile(seconds, 1)}}));
}

void compareShapeOptimisers(const Run& run, Form form, int starts, double hiddenShare) {
    for (const int side : run.sizes({512})) {
        const auto scenes = shapeScenes(shape::Structure::LvCavity, side, hiddenShare);
        const std::string hidden = concat(", ", 100 * hiddenShare, "% hidden");
        recordShapeRuns(run, "pattern" + hidden, scenes, {{.form = form, .starts = starts}});
        for (const int population : {20, 50, 100}) {
            recordShapeRuns(run, concat("genetic ", population, hidden), scenes,
                            {{Optimizer::Genetic, form, population, starts}});
        }
    }
}

const Add shapeOptimisersBench(
    {"shape-optimisers",
     "Pattern search and three population sizes, on a noisy shape that is 30% hidden",
     [](const Run& run) {
         compareShapeOptimisers(run, Form::Default, shape::Options().starts, 0.3);
     }});

const Add shapePublishedBench({"shape-published",
                               "The same with the paper's energy and optimisers, from one start",
                               [](const Run& run) {
                                   for (const double hiddenShare : {0.0, 0.3})
                                       compareShapeOptimisers(run, Form::Published, 1, hiddenShare);
                               }});

const Add shapeModelsBench(
    {"shape-models", "The ring and the crescent, whole and 30% hidden", [](const Run& run) {
         for (const int side : run.sizes({512})) {
             for (const auto structure :
                  {shape::Structure::Myocardium, shape::Structure::RvCavity}) {
                 for (const double hiddenShare : {0.0, 0.3}) {
                     const auto scenes = shapeScenes(structure, side, hiddenShare);
                     const std::string name =
                         concat(structure == shape::Structure::Myocardium ? "ring" : "crescent",
                                ", ", 100 * hiddenShare, "% hidden, ");
                     recordShapeRuns(run, name + "pattern", scenes, {{}, structure});
                     recordShapeRuns(run, name + "genetic", scenes,
                                     {{Optimizer::Genetic}, structure});
                 }
             }
         }
     }});

/// The targets of that many scenes, each with 30% hidden.
std::vector<shape::Problem> shapeTargets(int side, int count, int threads) {
    const shape::ModelSet& models = shape::ModelSet::generated(shape::Structure::LvCavity);
    std::vector<shape::Problem> problems(count);
    parallelFor(count, threads, [&](int i) {
        const ShapeScene scene =
            conformance::shapeScene(models, i + 1, {side, 0.3, static_cast<Occluder>((i + 1) % 3)});
        problems[i] = shape::readSeeds(scene.request.stack->pixels.frame(0), {},
                                       hintsFor(scene.request, 0), models.build(), Backend::cpu(1))
                          .at(0)
                          .own;
    });
    return problems;
}

void timeShapeSearch(const Run& run, int side, int count,
                     std::initializer_list<Optimizer> optimizers) {
    const shape::ModelSet& models = shape::ModelSet::generated(shape::Structure::LvCavity);
    const std::vector<shape::Problem> problems = shapeTargets(side, count, run.backend().threads());
    for (const Optimizer optimizer : optimizers) {
        RunControl control;
        shape::Fitted fitted;
        const double seconds = run.time(
            [&] { fitted = shape::fit(problems, models, {optimizer}, run.backend(), control); });
        long evaluations = 0;
        double energy = 0;
        for (const shape::Fit& fit : fitted.fits) {
            evaluations += fit.evaluations;
            energy += fit.energy;
        }
        run.record(optimizer == Optimizer::Pattern ? "pattern" : "genetic",
                   concat(side, "x", side, "x", count), seconds,
                   Json::object({{"evaluations", evaluations},
                                 {"steps", fitted.summary.steps},
                                 {"mean_energy", energy / count},
                                 {"transfer_seconds", fitted.summary.transferSeconds}}));
    }
}

const Add shapeBatchBench({"shape-batch",
                           "The search alone, for one target and for twenty in a batch",
                           [](const Run& run) {
                               for (const int side : run.sizes({512})) {
                                   for (const int count : {1, shapeRuns})
                                       timeShapeSearch(run, side, count, {Optimizer::Pattern});
                               }
                           }});

/// As `segment` would, a phase at a time, from a seed in each slice that holds the cavity.
void timeShapeCine(const Run& run, int side) {
    const study::Phantom phantom = study::makePhantom({.size = side}, run.backend().threads());
    const SegmentationMethod& method = segmentationMethod(shape::methodName);
    SegmentationRequest request{phantom.stack};
    for (int phase = 0; phase < phantom.labels.phases(); ++phase) {
        for (int slice = 0; slice < phantom.labels.slices(); ++slice) {
            const auto centre = centroid(maskOfLabel(phantom.labels.frame(slice, phase), LvCavity));
            if (centre) request.marks.push_back({Mark::Kind::Seed, slice, phase, {*centre}});
        }
    }
    for (const Optimizer optimizer : {Optimizer::Pattern, Optimizer::Genetic}) {
        const ParameterSet values = shape::methodParameters().toSet({{optimizer}});
        SegmentationResult last;
        const double seconds = run.time([&] {
            for (request.phase = 0; request.phase < phantom.labels.phases(); ++request.phase) {
                RunControl control;
                last = method.solve(request, values, run.backend(), control, {});
            }
        });
        const MaskView truth = phantom.labels.frame(phantom.seedSlice, phantom.labels.phases() - 1);
        run.record(optimizer == Optimizer::Pattern ? "pattern" : "genetic",
                   toText(phantom.labels.extent()), seconds,
                   Json::object({{"fits", request.marks.size()},
                                 {"dice", dice(threshold(last.frame.field.frame(phantom.seedSlice)),
                                               maskOfLabel(truth, LvCavity))}}));
    }
}

const Add shapeCineBench({"shape-cine", "The phantom's whole cine, from images and seeds to masks",
                          [](const Run& run) {
                              for (const int side : run.sizes({256})) timeShapeCine(run, side);
                          }});

const Add shapeStudyBench(
    {"shape-study",
     "Both optimisers on a study's 240 heart-sized targets, and on one of the paper's size",
     [](const Run& run) {
         for (const int side : run.sizes({128, 512})) {
             timeShapeSearch(run, side, side == 512 ? 1 : 240,
                             {Optimizer::Pattern, Optimizer::Genetic});
         }
     },
     true});

}  // namespace
}  // namespace myofield::bench
