#include "core/shape/fit.hpp"

#include <algorithm>

#include "core/base/contours.hpp"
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
    if (problem.distance.empty() ||
        !std::all_of(problem.distance.begin(), problem.distance.end(), finite)) {
        fail("a shape's target must be an image of finite distances");
    }
    const Pose& start = problem.start;
    const Bounds& bounds = problem.bounds;
    const bool positive = start.radiusXMm > 0 && start.radiusYMm > 0 && problem.zoom > 0 &&
                          problem.spacing.x > 0 && problem.spacing.y > 0;
    if (!positive ||
        !finite(start.centre.x + start.centre.y + start.angle + startRadiusMm(problem))) {
        fail("a shape's starting pose must be finite, with positive radii");
    }
    if (!(bounds.shift >= 0 && bounds.turn >= 0 && bounds.size >= 1 && bounds.stretch >= 1) ||
        !finite(bounds.shift + bounds.size + bounds.stretch)) {
        fail("a shape's bounds must be finite and include its starting pose");
    }
}

/// The rows of Samples. The published form takes the whole grid. The default takes four points
/// across its band, and none that lie beyond the band of every model.
std::vector<float> sampleRows(const ModelSet& models, Form form) {
    const bool whole = form == Form::Published;
    const int stride =
        whole ? 1 : std::max(1, static_cast<int>(RobustEnergy::band / 2 / models.pixel() + 0.5));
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

Target targetOf(const Problem& problem, const Image<float>& distance) {
    const Pose& start = problem.start;
    const Bounds& bounds = problem.bounds;
    const auto single = [](double value) { return static_cast<float>(value); };
    const double radius = startRadiusMm(problem) * problem.zoom;
    // A search that may turn all the way must not meet a bound on the far side.
    const double turn = bounds.turn < std::numbers::pi ? bounds.turn : 4 * std::numbers::pi;
    return {.distance = distance,
            .centreX = single((start.centre.x - problem.origin.x) * problem.zoom),
            .centreY = single((start.centre.y - problem.origin.y) * problem.zoom),
            .pixelsX = single(radius / problem.spacing.x),
            .pixelsY = single(radius / problem.spacing.y),
            .angle = single(start.angle),
            .logStretch = single(std::log(start.radiusXMm / start.radiusYMm) / 2),
            .limits = {single(std::log(bounds.size)), single(std::log(bounds.stretch) / 2),
                       single(turn), single(bounds.shift), single(bounds.shift)}};
}

/// The starts share out the angles. Each is a cloud of candidates, and the later ones lie wider.
void addFirstPopulation(const Strategy& strategy, const Target& target, int start,
                        std::vector<float>& populations) {
    const float share = static_cast<float>(start) / static_cast<float>(strategy.starts);
    const float turns = 2 * std::min(target.limits[Turn], std::numbers::pi_v<float>);
    const bool onePoint =
        strategy.form == Form::Published && strategy.optimizer == Optimizer::Pattern;
    Random random = Random(strategy.seed).with(start).with(0);
    for (int candidate = 0; candidate <= strategy.candidates; ++candidate) {
        const float width = candidate == 0 || onePoint ? 0 : 1;
        for (int gene = 0; gene < strategy.genes; ++gene) {
            const float offset = width * (2 * random.uniform() - 1);
            float value = evenShare * (1 + offset);
            if (gene == Turn) {
                value = turns *
                        (share - std::round(share) + offset / static_cast<float>(strategy.starts));
            } else if (gene < PoseGenes) {
                value = offset * target.limits[gene] * (0.25F + 0.5F * share);
            }
            populations.push_back(withinBounds(value, gene, target));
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
    std::vector<Contour> outlines = traceContours(toField(mask));
    for (Contour& outline : outlines) {
        for (ImagePoint& point : outline) point = {point.x * spacing.x, point.y * spacing.y};
    }
    const auto [centre, radius] = spreadOf(outlines);
    if (!(radius > 0)) fail("there is nothing to fit a shape to: the mask is empty");
    const Region region =
        boundingRegion(mask, 2 + static_cast<int>(radius / std::min(spacing.x, spacing.y)));
    return {.distance = signedDistance(crop(mask, region), spacing),
            .spacing = spacing,
            .origin = {static_cast<double>(region.x), static_cast<double>(region.y)},
            .start = {{centre.x / spacing.x, centre.y / spacing.y}, radius, radius}};
}

Fitted fit(const std::vector<Problem>& problems, const ModelSet& models, const Options& options,
           const Backend& backend, RunControl& control, const FitPreview& preview) {
    const RunTimer timer(backend, control);
    withFitParameters<Options>({}).validate(options);
    std::for_each(problems.begin(), problems.end(), validateProblem);

    const std::vector<float> rows = sampleRows(models, options.form);
    std::vector<Image<float>> distances(problems.size());
    Batch batch{.strategy = strategyOf(options, models.size()),
                .samples = {static_cast<int>(rows.size()) / (2 + models.size()), models.size(),
                            rows.data()}};
    for (std::size_t p = 0; p < problems.size(); ++p) {
        distances[p] = distanceInRadii(problems[p]);
        batch.targets.push_back(targetOf(problems[p], distances[p]));
        for (int start = 0; start < options.starts; ++start) {
            addFirstPopulation(batch.strategy, batch.targets[p], start, batch.populations);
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
