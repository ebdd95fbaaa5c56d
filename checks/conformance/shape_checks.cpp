#include <algorithm>

#include "checks/conformance/conformance.hpp"
#include "checks/conformance/shape_scene.hpp"
#include "core/methods/shape/kernels.hpp"

namespace myofield::conformance {
namespace {

using shape::Form;
using shape::Optimizer;

/// Either energy as its formula reads, in double precision, in the first step of a search.
double naiveShapeEnergy(const shape::Batch& batch, const shape::Target& target,
                        const float* genes) {
    using Robust = shape::RobustEnergy;
    const shape::Samples& samples = batch.samples;
    std::vector<double> weights(samples.models);
    double shares = 0;
    for (int m = 0; m < samples.models; ++m)
        shares += weights[m] = std::pow(genes[5 + m], 3) + 1e-6;
    const double stretch = target.logStretch + genes[1];
    const double sx = std::exp(genes[0] + stretch);
    const double sy = std::exp(genes[0] - stretch);
    const double angle = target.angle + genes[2];
    const auto ramp = [](double d) { return std::clamp(0.5 + d / Robust::band, 0.0, 1.0); };
    const Robust robust(target, 0);
    double squares = 0, misfit = 0, match = 0, band = 0, overlap = 0, area = 0;
    for (int i = 0; i < samples.count; ++i) {
        double model = 0;
        for (int m = 0; m < samples.models; ++m)
            model += weights[m] / shares * samples.distances(m)[i];
        const double x = sx * samples.x()[i];
        const double y = sy * samples.y()[i];
        const double sampled = sampleLinear(
            target.distance,
            static_cast<float>(target.centreX + target.pixelsX * (genes[3] + std::cos(angle) * x -
                                                                  std::sin(angle) * y)),
            static_cast<float>(target.centreY + target.pixelsY * (genes[4] + std::sin(angle) * x +
                                                                  std::cos(angle) * y)));
        if (std::min(std::abs(model), std::abs(sampled)) < shape::PublishedEnergy::band) {
            squares += std::pow(std::max(sx, sy) * model - sampled, 2);
        }
        const double scaled = sampled / std::sqrt(sx * sy);
        const double r = scaled - model;
        const double b = std::pow(std::max(0.0, 1 - std::pow(model / Robust::band, 2)), 2);
        match += b / (1 + std::pow(r / robust.tolerance, 2));
        if (r > 0) misfit += b * Robust::leakCost * r / (r + Robust::leakTolerance);
        band += b;
        overlap += std::min(ramp(model), ramp(scaled));
        area += ramp(model);
    }
    if (batch.strategy.form == Form::Published) return squares / samples.count;
    double energy =
        Robust::matchGain * (1 - std::sqrt(area * sx * sy * target.perSample) * match / band) +
        misfit / band + robust.foreignCost * (1 - overlap / area) +
        Robust::missedCost * (1 - overlap * sx * sy * target.perSample) +
        Robust::stretchCost * stretch * stretch;
    for (const double weight : weights) energy += Robust::weightCost * std::pow(weight / shares, 2);
    return energy;
}

const Add shapeEnergyCheck(
    {"shape/energies-follow-their-formulas", [](const Backend& backend) {
         // The last is more than a GPU thread's registers, and its block's memory, hold.
         const std::tuple<Form, int, int> cases[]{
             {Form::Default, 3, 9}, {Form::Published, 3, 9}, {Form::Default, 17, 401}};
         for (const auto& [form, models, candidates] : cases) {
             const Image<float> rows = randomImage(301, 2 + models, 1, -0.4F, 0.4F);
             shape::Batch batch{
                 {form, Optimizer::Genetic, shape::PoseGenes + models, candidates, 2},
                 {rows.columns(), models, rows.data()}};
             std::vector<Image<float>> images;
             images.reserve(awkwardSizes.size());
             for (const Extent size : awkwardSizes) {
                 images.push_back(randomImage(size.columns + 1, size.rows + 1, 2, -0.3F, 0.3F));
                 batch.targets.push_back(
                     {images.back(), 14, 20, 30, 40, 0.7F, 0.05F, 0.002F, {1, 1, 1, 1, 1}});
             }
             const int genes = batch.strategy.genes;
             const Image<float> populations =
                 randomImage(batch.strategy.populationFloats(), batch.searches(), 3, 0.02F, 0.3F);
             batch.populations.assign(populations.begin(), populations.end());
             const auto kernels = backend.kernels<shape::Kernels>();
             kernels->load(batch);
             const shape::Standings standings = kernels->advance(1);
             for (int s = 0; s < batch.searches(); ++s) {
                 const shape::Target& target = batch.targets[s / 2];
                 double least = HUGE_VAL;
                 for (int c = 0; c < candidates; ++c) {
                     least = std::min(least,
                                      naiveShapeEnergy(batch, target, &populations(c * genes, s)));
                 }
                 expectNear(standings.searches[s].energy, least, 2e-3 * least, "the least energy");
                 expectNear(naiveShapeEnergy(batch, target, &standings.best[s * genes]), least,
                            2e-3 * least, "the energy of the best candidate");
             }
         }
     }});

const shape::ModelSet& cavityModels() {
    return shape::ModelSet::generated(shape::Structure::LvCavity);
}

const Add shapeRecoveryCheck(
    {"shape/recovers-a-partly-hidden-shape", [](const Backend& backend) {
         const ShapeScene scene =
             shapeScene(cavityModels(), 1, {.side = 192, .occluder = Occluder::Wedge});
         for (const Optimizer optimizer : {Optimizer::Pattern, Optimizer::Genetic}) {
             const SegmentationResult result =
                 fitScene(scene, {{.optimizer = optimizer, .starts = 2}}, backend);
             expect(result.summary.outcome == Outcome::Converged, "the search did not converge");
             expectAtLeast(diceOf(result, scene), 0.95, "Dice");
         }
     }});

const Add shapePublishedCheck(
    {"shape/published-form-recovers-a-whole-shape", [](const Backend& backend) {
         const ShapeScene scene = shapeScene(cavityModels(), 2, {.side = 128, .hiddenShare = 0});
         for (const Optimizer optimizer : {Optimizer::Pattern, Optimizer::Genetic}) {
             const shape::Options options{optimizer, Form::Published, 20, 1, 1, 40};
             expectAtLeast(diceOf(fitScene(scene, {options}, backend), scene), 0.95, "Dice");
         }
     }});

const Add shapeRepeatCheck(
    {"shape/repeats-alone-or-in-a-batch", [](const Backend& backend) {
         std::vector<shape::Problem> problems;
         for (const int side : {37, 53}) {
             problems.push_back(shape::problemOfMask(
                 shapeScene(cavityModels(), side, {.side = side}).truth, {1.5, 1}));
         }
         const auto weightsOfLast = [&](const std::vector<shape::Problem>& batch, int seed,
                                        bool stepwise) {
             RunControl control;
             if (stepwise) control.setWatchInterval(1e-6);
             const shape::Options options{Optimizer::Genetic, Form::Default, 13, 2, seed, 9};
             return shape::fit(batch, cavityModels(), options, backend, control)
                 .fits.back()
                 .weights;
         };
         const std::vector<double> together = weightsOfLast(problems, 7, false);
         expect(weightsOfLast({problems.back()}, 7, true) == together,
                "a problem's result depends on its batch");
         expect(weightsOfLast(problems, 8, false) != together, "the random seed changes nothing");
     }});

}  // namespace
}  // namespace myofield::conformance
