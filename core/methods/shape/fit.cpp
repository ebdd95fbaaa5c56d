#include "core/methods/shape/fit.hpp"

#include <algorithm>
#include <array>

#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/compute/parallel.hpp"
#include "core/compute/run_loop.hpp"
#include "core/methods/shape/kernels.hpp"
#include "core/methods/shape/scaled_target.hpp"

namespace myofield::shape {
namespace {

constexpr float evenShare = 0.5F;

/// The published form takes every pixel, and the default about four across its band.
int sampleStride(const ModelSet& models, Form form) {
    const auto stride = static_cast<int>(std::lround(RobustEnergy::band / 2 / models.pixel()));
    return form == Form::Published ? 1 : std::max(1, stride);
}

/// The rows of Samples. The default form leaves out points beyond the band of every model.
std::vector<float> sampleRows(const ModelSet& models, Form form) {
    const bool whole = form == Form::Published;
    const int stride = sampleStride(models, form);
    std::vector<PixelIndex> points;
    for (int y = 0; y < ModelSet::side; y += stride) {
        // Staggered rows meet a straight edge at more offsets.
        for (int x = y / stride % 2 * (stride / 2); x < ModelSet::side; x += stride) {
            bool used = whole;
            for (int m = 0; m < models.size(); ++m)
                used |= models.map(m)(x, y) > -RobustEnergy::band;
            if (used) points.push_back({x, y});
        }
    }
    const std::size_t count = points.size();
    std::vector<float> rows((2 + models.size()) * count);
    for (std::size_t i = 0; i < count; ++i) {
        const auto [x, y] = points[i];
        rows[i] = static_cast<float>(x * models.pixel() - models.halfWidth());
        rows[count + i] = static_cast<float>(y * models.pixel() - models.halfWidth());
        for (int m = 0; m < models.size(); ++m) rows[(2 + m) * count + i] = models.map(m)(x, y);
    }
    return rows;
}

/// The starting candidate, and a cloud of others around it. The searches share out the angles.
void fillFirstPopulation(const Target& target, const Strategy& strategy, int start, float* genes) {
    const float turns = 2 * std::min(target.limits[Turn], std::numbers::pi_v<float>);
    const float share = static_cast<float>(start) / static_cast<float>(strategy.starts);
    const std::array<float, PoseGenes> centre{0, 0, turns * (share - std::round(share)), 0, 0};
    const std::array<float, PoseGenes> reach{
        0.3F, 0.1F, turns / static_cast<float>(strategy.starts), 0.4F, 0.4F};
    const bool onePoint =
        strategy.form == Form::Published && strategy.optimizer == Optimizer::Pattern;
    Random random = Random(strategy.seed).with(start).with(0);
    for (int candidate = 0; candidate <= strategy.candidates; ++candidate) {
        for (int gene = 0; gene < strategy.genes; ++gene) {
            const float offset = candidate == 0 || onePoint ? 0 : 2 * random.uniform() - 1;
            const float value =
                gene < PoseGenes
                    ? centre[gene] + offset * std::min(reach[gene], target.limits[gene])
                    : evenShare * (1 + offset);
            *genes++ = withinBounds(value, gene, target);
        }
    }
}

Fit fitOfGenes(const Problem& problem, const float* genes, int models) {
    const Pose& start = problem.start;
    const double radiusMm = startRadiusMm(problem);
    Fit fit{.pose = {{start.centre.x + genes[ShiftX] * radiusMm / problem.spacing.x,
                      start.centre.y + genes[ShiftY] * radiusMm / problem.spacing.y},
                     start.radiusXMm * std::exp(genes[LogSize] + genes[LogStretch]),
                     start.radiusYMm * std::exp(genes[LogSize] - genes[LogStretch]),
                     std::remainder(start.angle + genes[Turn], 2 * std::numbers::pi)},
            .weights = std::vector<double>(models)};
    double shares = 0;
    for (int m = 0; m < models; ++m) shares += shareOf(genes[PoseGenes + m]);
    for (int m = 0; m < models; ++m) fit.weights[m] = shareOf(genes[PoseGenes + m]) / shares;
    return fit;
}

std::vector<Fit> bestFits(const std::vector<Problem>& problems, const Strategy& strategy,
                          const Standings& standings) {
    std::vector<Fit> fits(problems.size());
    for (std::size_t p = 0; p < problems.size(); ++p) {
        std::size_t best = p * strategy.starts;
        long steps = 0;
        for (std::size_t s = best; s < (p + 1) * strategy.starts; ++s) {
            if (standings.searches[s].energy < standings.searches[best].energy) best = s;
            steps += standings.searches[s].steps;
        }
        fits[p] = fitOfGenes(problems[p], &standings.best[best * strategy.genes],
                             strategy.genes - PoseGenes);
        fits[p].energy = standings.searches[best].energy;
        fits[p].evaluations = steps * strategy.candidates;
    }
    return fits;
}

Strategy strategyOf(const Options& options, int models) {
    const int genes = PoseGenes + models;
    const bool pattern = options.optimizer == Optimizer::Pattern;
    return {
        .form = options.form,
        .optimizer = options.optimizer,
        .genes = genes,
        .candidates = pattern ? PatternSearch::candidates(genes, options.form) : options.population,
        .starts = options.starts,
        .seed = static_cast<std::uint32_t>(options.randomSeed)};
}

}  // namespace

Problem problemOfMask(MaskView mask, Spacing spacing) {
    const auto [centre, radius] = spreadOfMask(mask, spacing);
    if (!(radius > 0)) fail("there is nothing to fit a shape to: the mask is empty");
    // Beyond the image's edge the object counts as hidden.
    const int margin = 2 + static_cast<int>(radius / 2 / std::min(spacing.x, spacing.y));
    const Region region = boundingRegion(mask);
    Mask padded(region.columns + 2 * margin, region.rows + 2 * margin);
    paste(crop(mask, region), margin, margin, padded.view());
    return {
        .distance = signedDistance(padded, spacing),
        .origin = {static_cast<double>(region.x - margin), static_cast<double>(region.y - margin)},
        .pixel = spacing,
        .spacing = spacing,
        .start = {centre, radius, radius}};
}

Fitted fit(const std::vector<Problem>& problems, const ModelSet& models, const Options& options,
           const Backend& backend, RunControl& control, const FitPreview& preview) {
    const RunTimer timer(backend, control);
    withFitParameters<Options>({}).validate(options);

    const std::vector<float> rows = sampleRows(models, options.form);
    const double sampleStep = sampleStride(models, options.form) * models.pixel();
    std::vector<Image<float>> distances(problems.size());
    Batch batch{.strategy = strategyOf(options, models.size()),
                .samples = {static_cast<int>(rows.size()) / (2 + models.size()), models.size(),
                            rows.data()},
                .targets = std::vector<Target>(problems.size()),
                .threads = backend.threads()};
    const std::size_t floats = batch.strategy.populationFloats();
    batch.populations.resize(batch.searches() * floats);
    parallelFor(static_cast<int>(problems.size()), backend.threads(), [&](int p) {
        batch.targets[p] = scaledTarget(problems[p], sampleStep, distances[p]);
        for (int start = 0; start < options.starts; ++start) {
            fillFirstPopulation(batch.targets[p], batch.strategy, start,
                                &batch.populations[(p * options.starts + start) * floats]);
        }
    });
    const std::unique_ptr<Kernels> kernels = backend.kernels<Kernels>();
    kernels->load(batch);
    Standings standings = kernels->advance(0);

    constexpr long longestBatch = 64;  // the searches that are left then share out the GPU afresh
    long taken = 0;
    RunPlan plan{.maxSteps = options.maxSteps,
                 .firstBatch = backend.gpu() != nullptr ? longestBatch : 4};
    plan.advance = [&](long steps) {
        standings = kernels->advance(static_cast<int>(std::min(steps, longestBatch)));
        const long before = taken;
        Advance done{.ended = Outcome::Converged};
        for (const Search& search : standings.searches) {
            taken = std::max<long>(taken, search.steps);
            if (!search.ended) done.ended.reset();
        }
        done.steps = taken - before;
        return done;
    };
    if (preview) {
        plan.preview = [&](long steps) {
            preview(bestFits(problems, batch.strategy, standings), steps);
        };
    }
    Fitted fitted{.summary = runLoop(plan, control)};
    fitted.fits = bestFits(problems, batch.strategy, standings);
    timer.stamp(fitted.summary);
    return fitted;
}

}  // namespace myofield::shape
