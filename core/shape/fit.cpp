#include "core/shape/fit.hpp"

#include <algorithm>
#include <array>

#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/shape/kernels.hpp"
#include "core/solve/run_loop.hpp"

namespace myofield::shape {
namespace {

constexpr float evenShare = 0.5F;

double startRadiusMm(const Problem& problem) {
    return std::sqrt(problem.start.radiusXMm * problem.start.radiusYMm);
}

void validateProblem(const Problem& problem) {
    const auto finite = [](double value) { return std::isfinite(value); };
    if (std::min(problem.distance.columns(), problem.distance.rows()) < 2 ||
        !std::all_of(problem.distance.begin(), problem.distance.end(), finite)) {
        fail("a shape's target must be at least 2 x 2 finite distances");
    }
    const Pose& start = problem.start;
    const Bounds& bounds = problem.bounds;
    const bool positive =
        start.radiusXMm > 0 && start.radiusYMm > 0 &&
        std::min({problem.pixel.x, problem.pixel.y, problem.spacing.x, problem.spacing.y}) > 0;
    if (!positive ||
        !finite(start.centre.x + start.centre.y + start.angle + startRadiusMm(problem))) {
        fail("a shape's starting pose must be finite, with positive radii");
    }
    if (!(bounds.shift >= 0 && bounds.turn >= 0 && bounds.size >= 1 && bounds.stretch >= 1) ||
        !finite(bounds.shift + bounds.size + bounds.stretch)) {
        fail("a shape's bounds must be finite and include its starting pose");
    }
}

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

Image<float> distanceInRadii(const Problem& problem) {
    const auto perMm = static_cast<float>(1 / startRadiusMm(problem));
    Image<float> distance = problem.distance;
    for (float& value : distance) value *= perMm;
    return distance;
}

Target targetOf(const Problem& problem, const Image<float>& distance, double sampleStep) {
    const Pose& start = problem.start;
    const Bounds& bounds = problem.bounds;
    const auto single = [](double value) { return static_cast<float>(value); };
    const double radius = startRadiusMm(problem);
    const auto inside =
        std::count_if(distance.begin(), distance.end(), [](float d) { return d > 0; });
    const double areaMm2 =
        std::max(1.0, static_cast<double>(inside)) * problem.pixel.x * problem.pixel.y;
    // A search that may turn all the way must not meet a bound on the far side.
    const double turn = bounds.turn < std::numbers::pi ? bounds.turn : 4 * std::numbers::pi;
    return {.distance = distance,
            .centreX =
                single((start.centre.x - problem.origin.x) * problem.spacing.x / problem.pixel.x),
            .centreY =
                single((start.centre.y - problem.origin.y) * problem.spacing.y / problem.pixel.y),
            .pixelsX = single(radius / problem.pixel.x),
            .pixelsY = single(radius / problem.pixel.y),
            .angle = single(start.angle),
            .logStretch = single(std::log(start.radiusXMm / start.radiusYMm) / 2),
            .perSample = single(std::pow(sampleStep * radius, 2) / areaMm2),
            .limits = {single(std::log(bounds.size)), single(std::log(bounds.stretch) / 2),
                       single(turn), single(bounds.shift), single(bounds.shift)},
            .whole = problem.whole};
}

/// The starting candidate, and a cloud of others around it. The searches share out the angles.
void addFirstPopulation(const Target& target, int start, Batch& batch) {
    const Strategy& strategy = batch.strategy;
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
            batch.populations.push_back(withinBounds(value, gene, target));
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
    std::for_each(problems.begin(), problems.end(), validateProblem);

    const std::vector<float> rows = sampleRows(models, options.form);
    const double sampleStep = sampleStride(models, options.form) * models.pixel();
    std::vector<Image<float>> distances(problems.size());
    Batch batch{.strategy = strategyOf(options, models.size()),
                .samples = {static_cast<int>(rows.size()) / (2 + models.size()), models.size(),
                            rows.data()}};
    for (std::size_t p = 0; p < problems.size(); ++p) {
        distances[p] = distanceInRadii(problems[p]);
        batch.targets.push_back(targetOf(problems[p], distances[p], sampleStep));
        for (int start = 0; start < options.starts; ++start) {
            addFirstPopulation(batch.targets[p], start, batch);
        }
    }
    const std::unique_ptr<Kernels> kernels = backend.kernels<Kernels>();
    kernels->load(batch);
    Standings standings = kernels->advance(0);

    constexpr long longestBatch = 32;  // so that few launches follow the end of the last search
    long taken = 0;
    RunPlan plan{.maxSteps = options.maxSteps, .firstBatch = 4};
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
