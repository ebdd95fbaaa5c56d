#include "core/methods/levelset/survey.hpp"

#include <atomic>
#include <utility>

#include "core/base/statistics.hpp"
#include "core/methods/levelset/probes.hpp"
#include "core/methods/levelset/rays.hpp"
#include "core/methods/levelset/shading_fit.hpp"
#include "core/methods/levelset/tissue_classes.hpp"

namespace myofield::levelset {
namespace {

/// The seeds, or without any an even sample of the start.
std::vector<Voxel> originsOf(const Problem& problem) {
    if (!problem.seeds.empty()) return problem.seeds;
    constexpr std::size_t enough = 32;
    const Extent& extent = problem.image.extent;
    std::vector<Voxel> origins;
    for (std::size_t i = 0; i < problem.start.size(); i += 1 + problem.start.size() / enough) {
        const int index = static_cast<int>(problem.start[i].first + problem.start[i].count / 2);
        const int row = index / extent.columns;
        origins.push_back({index % extent.columns, row % extent.rows, row / extent.rows});
    }
    return origins;
}

/// A ray is in the tissue while it stays within a tolerance of the tissue's level. This one suits
/// tissue that is even but for its noise; the last two terms serve images without any.
float narrowestTolerance(float span, float level, float smoothedNoise) {
    return std::max({3 * smoothedNoise, 0.06F * std::min(std::abs(level), span), 0.01F * span,
                     1e-5F * std::abs(level) + 1e-20F});
}

/// The image at a seed, without the gain.
struct SeedSample {
    float level = 0;
    float slope = 0;  ///< the change from one voxel to the next
};

/// The darkest and the brightest of `levels` that these seeds mean. A seed beside an edge is partly
/// the other tissue, so it counts for less, and a second tissue must be clearly meant.
std::pair<std::size_t, std::size_t> seededClasses(const std::vector<float>& levels,
                                                  const std::vector<SeedSample>& seeds) {
    if (levels.size() == 1) return {0, 0};
    float gap = HUGE_VALF;
    for (std::size_t i = 1; i < levels.size(); ++i) gap = std::min(gap, levels[i] - levels[i - 1]);
    const auto weightOf = [&](SeedSample seed) {
        return 1 / (1 + seed.slope * seed.slope / (gap * gap));
    };
    // A seed counts as 1 at a tissue's own level, and as 0 half-way to it. The more seeds there
    // are, the likelier it is that one lies on an edge.
    const float clearly = std::clamp(0.08F * static_cast<float>(seeds.size()), 0.5F, 0.75F);
    const auto meant = [&](std::size_t from, std::size_t to) {
        float evidence = 0;
        for (const SeedSample seed : seeds) {
            const float towards = (seed.level - levels[from]) / (levels[to] - levels[from]);
            evidence += weightOf(seed) * std::max(2 * towards - 1, 0.0F);
        }
        return evidence >= clearly;
    };
    float sum = 0;
    float weights = 0;
    for (const SeedSample seed : seeds) {
        sum += weightOf(seed) * seed.level;
        weights += weightOf(seed);
    }
    const auto offMean = [&](float level) { return std::abs(level - sum / weights); };
    std::size_t first = std::ranges::min_element(levels, {}, offMean) - levels.begin();
    std::size_t last = first;
    while (first > 0 && meant(first, first - 1)) --first;
    while (last + 1 < levels.size() && meant(last, last + 1)) ++last;
    return {first, last};
}

class Survey {
public:
    Survey(const Problem& problem, Voxel origin, Crew& crew)
        : problem_(problem),
          crew_(crew),
          inverse_(inverseSpacing(problem)),
          weights_(smoothingWeights(problem, probeSmoothing)),
          fit_(problem, origin),
          level_(levelAround(problem, origin)),
          noise_(noiseAround(problem, origin)),
          origin_(origin),
          narrowest_(narrowestTolerance(spanOf(problem.image, crew), level_,
                                        noise_ * noiseGain(weights_))),
          tolerance_(narrowest_) {}

    /// Explores again with more tolerance while the tissue proves uneven, and in smaller cells
    /// while it has shown few edges.
    void explore(const std::vector<Voxel>& origins) {
        constexpr int mostPasses = 10;
        constexpr std::size_t enoughEdges = 200;
        constexpr int enoughCells = 500;
        const Extent& extent = problem_.image.extent;
        const auto side = [](int count, float h) { return h > 0 ? count / h : 0; };
        float cell =
            std::max({side(extent.columns, inverse_.x) / 14, side(extent.rows, inverse_.y) / 14,
                      side(extent.slices, inverse_.z) / 14, 2.0F});
        for (int pass = 0; pass < mostPasses; ++pass) {
            for (Party& party : parties_) party.found.clear();
            fit_ = ShadingFit(problem_, origin_);
            const int cells = spread(origins, cell);
            darker_ = gathered(&Findings::darker);
            brighter_ = gathered(&Findings::brighter);
            std::vector<float> edges = darker_;
            edges.insert(edges.end(), brighter_.begin(), brighter_.end());
            const float worthRaising = 1.1F * tolerance_;
            // The second bound keeps the rays from crossing the main edges.
            const auto wanted =
                static_cast<float>(std::min(unevenness(worthRaising), 0.3 * quantile(edges, 0.75)));
            if (wanted > worthRaising) {
                tolerance_ = wanted;
            } else if (edges.size() < enoughEdges && cells < enoughCells && cell >= 4) {
                cell /= 2;
            } else {
                break;
            }
        }
    }

    Tissue tissue(const std::vector<Voxel>& origins) const {
        const TissueClasses classes = classesAround(origins);
        const std::vector<float>& levels = classes.levels;
        const auto seeded = seededClasses(levels, seedSamples(origins, classes.shading));
        const std::size_t first = seeded.first;
        const std::size_t last = seeded.second;

        // An edge lies half-way to the next tissue. A tissue that is too thin to show among the
        // samples still stops the rays, so their reach is a limit. With several seeded tissues,
        // the rays stopped between those, and the gap between them is the measure.
        constexpr float beyondRays = 1.5F;
        constexpr float ofSeededGap = 0.6F;
        const auto gapBelow = [&](std::size_t i) { return levels[i] - levels[i - 1]; };
        float down = last > first ? ofSeededGap * gapBelow(first + 1) : reachTowards(darker_);
        float up = last > first ? ofSeededGap * gapBelow(last) : reachTowards(brighter_);
        const auto reachInto = [&](float gap, float limit) {
            if (last > first) return std::min(gap / 2, limit);
            // A little over half, as the curvature holds the front back.
            return std::min(0.55F * gap, limit > 0 ? beyondRays * limit : gap);
        };
        if (first > 0) down = reachInto(gapBelow(first), down);
        if (last + 1 < levels.size()) up = reachInto(gapBelow(last + 1), up);
        // A side without neighbours needs no limit but a generous one.
        const float open = 3 * std::max({down, up, tolerance_});
        const float gain = classes.shading.gain(origin_);
        Tissue tissue{gain * levels[first],
                      gain * levels[last],
                      gain * (levels[first] - (down > 0 ? down : open)),
                      gain * (levels[last] + (up > 0 ? up : open)),
                      noise_,
                      classes.shading};
        for (float& coefficient : tissue.shading.coefficients) coefficient /= gain;
        tissue.shading.lowest /= gain;
        tissue.shading.highest /= gain;
        return tissue;
    }

private:
    /// What the rays from a share of a generation show. Their number is fixed, so that sums do not
    /// depend on the number of threads.
    struct alignas(64) Party {
        Profile profile;
        Findings found;                  ///< in this pass
        std::vector<Stretch> stretches;  ///< in this generation
        ShadingFit::Sums sums;           ///< likewise
    };

    std::vector<SeedSample> seedSamples(const std::vector<Voxel>& origins,
                                        const Shading& shading) const {
        const PerAxis light = smoothingWeights(problem_, lightSmoothing);
        std::vector<SeedSample> samples(origins.size());
        std::ranges::transform(origins, samples.begin(), [&](Voxel origin) {
            const auto valueAt = [&](Voxel v) {
                return smoothedAt(problem_.image, problem_.image.contains(v) ? v : origin, light) /
                       shading.gain(origin);
            };
            float slope = 0;
            for (const Voxel axis : {Voxel{1, 0, 0}, Voxel{0, 1, 0}, Voxel{0, 0, 1}}) {
                if (!isFine(inverse_, axis)) continue;
                const float rise =
                    valueAt(along(origin, axis, 1)) - valueAt(along(origin, axis, -1));
                slope = std::hypot(slope, rise / 2);
            }
            return SeedSample{valueAt(origin), slope};
        });
        return samples;
    }

    /// The tissues around the rays and the seeds. If no seed is like any of them, the seeds'
    /// tissue is too small to show, and the rays' own findings stand.
    TissueClasses classesAround(const std::vector<Voxel>& origins) const {
        // The seeds get a third of the samples, as the rays follow only one of their tissues.
        std::vector<Voxel> places = fit_.covered();
        const std::size_t share = 1 + places.size() / (2 * origins.size());
        for (const Voxel origin : origins) places.insert(places.end(), share, origin);
        // The rays' tolerance covers the tissue's texture, but grows too wide where they strayed.
        const TissueScatter scatter{.spread = 0.4F * narrowest_,
                                    .leastGap = std::min(tolerance_, 0.19F * std::abs(level_))};
        TissueClasses classes = classifyTissues(problem_, places, shading_, scatter, crew_);
        for (const SeedSample seed : seedSamples(origins, classes.shading)) {
            const auto isLike = [&](float level) {
                return std::abs(seed.level - level) < 2 * tolerance_;
            };
            if (std::ranges::any_of(classes.levels, isLike)) return classes;
        }
        return {shading_, {level_}};
    }

    /// A gain cannot be read from tissue that gives no signal.
    bool showsShading() const { return level_ > 2 * narrowest_; }

    /// Casts six rays from one voxel in each cell that a ray reaches, and refits the shading after
    /// each generation, so that it is always known a little ahead. Returns the cells reached.
    int spread(const std::vector<Voxel>& origins, float cell) {
        const Extent& extent = problem_.image.extent;
        const auto cellsAlong = [&](int count, float inverse) {
            std::vector<int> cells(count);
            for (int i = 0; i < count; ++i)
                cells[i] = static_cast<int>(static_cast<float>(i) / std::max(cell * inverse, 1.0F));
            return cells;
        };
        const std::array cellAt{cellsAlong(extent.columns, inverse_.x),
                                cellsAlong(extent.rows, inverse_.y),
                                cellsAlong(extent.slices, inverse_.z)};
        const auto cellOf = [&](Voxel v) {
            return Voxel{cellAt[0][v.x], cellAt[1][v.y], cellAt[2][v.z]};
        };
        const Voxel last = cellOf({extent.columns - 1, extent.rows - 1, extent.slices - 1});
        LabelVolume reached({last.x + 1, last.y + 1, last.z + 1});
        int cells = 0;
        std::vector<Voxel> next = origins;
        const auto reach = [&](Voxel v) {
            const Voxel c = cellOf(v);
            if (std::exchange(reached(c.x, c.y, c.z), 1) != 0) return;
            next.push_back(v);
            ++cells;
        };
        constexpr int mostCells = 4000;
        while (!next.empty() && cells < mostCells) {
            for (const Party& party : castGeneration(std::exchange(next, {}), cell)) {
                fit_.add(party.sums);
                for (const Stretch& stretch : party.stretches) {
                    fit_.cover(stretch.middle);
                    reach(stretch.middle);
                    reach(stretch.end);
                }
            }
            if (showsShading()) shading_ = fit_.solve();
        }
        return cells;
    }

    std::span<const Party> castGeneration(const std::vector<Voxel>& origins, float cell) {
        const Rays rays{{problem_.image, weights_, shading_, level_}, inverse_, tolerance_, cell};
        const std::size_t total = origins.size() * directions.size();
        const std::size_t count = std::min(total, parties_.size());
        crew_.forEach(static_cast<int>(count), [&](int index) {
            Party& party = parties_[index];
            party.stretches.clear();
            party.sums = {};
            for (std::size_t i = total * index / count; i < total * (index + 1) / count; ++i) {
                const Stretch stretch =
                    rays.cast(origins[i / directions.size()], directions[i % directions.size()],
                              party.profile, party.found);
                if (stretch.length > 0) party.stretches.push_back(stretch);
            }
            if (!showsShading()) return;
            for (const Stretch& stretch : party.stretches) observe(stretch, party.sums);
        });
        return {parties_.data(), count};
    }

    void observe(const Stretch& stretch, ShadingFit::Sums& sums) const {
        const float mean = stretch.deviationSum / static_cast<float>(stretch.length);
        // Texture, unlike noise, does not average out along a ray.
        const double error =
            std::pow(tolerance_ / narrowest_, 2) * tolerance_ / std::sqrt(stretch.length);
        fit_.observe(stretch.middle, shading_.gain(stretch.middle) * (1 + mean / level_),
                     error / level_, sums);
    }

    /// Four times the median residual, or 0 if that is under `least`: counting is much quicker.
    double unevenness(float least) const {
        std::atomic<long> smallOverLarge = 0;
        crew_.forEach(static_cast<int>(parties_.size()), [&](int index) {
            int balance = 0;
            for (const float residual : parties_[index].found.residuals)
                balance += 4 * residual < least ? 1 : -1;
            smallOverLarge += balance;
        });
        return smallOverLarge > 0 ? 0 : 4 * median(gathered(&Findings::residuals));
    }

    std::vector<float> gathered(std::vector<float> Findings::*kind) const {
        std::vector<float> all;
        for (const Party& party : parties_) {
            all.insert(all.end(), (party.found.*kind).begin(), (party.found.*kind).end());
        }
        return all;
    }

    /// How far the window reaches on one side: nearly half-way to the usual neighbour, yet clear
    /// of the most similar ones. 0 if next to nothing lies on that side.
    float reachTowards(const std::vector<float>& edges) const {
        if (10 * edges.size() <= darker_.size() + brighter_.size()) return 0;
        return std::max<float>(tolerance_,
                               std::min(0.48 * median(edges), 0.75 * quantile(edges, 0.15)));
    }

    const Problem& problem_;
    Crew& crew_;
    PerAxis inverse_;
    PerAxis weights_;
    ShadingFit fit_;
    Shading shading_;
    float level_;
    float noise_;
    Voxel origin_;
    float narrowest_;
    float tolerance_;
    std::vector<Party> parties_ = std::vector<Party>(ShadingFit::parts);
    std::vector<float> darker_;
    std::vector<float> brighter_;
};

}  // namespace

Tissue surveyTissue(const Problem& problem, Crew& crew) {
    std::vector<Voxel> origins = originsOf(problem);
    std::stable_sort(origins.begin(), origins.end(), [&](Voxel a, Voxel b) {
        return levelAround(problem, a) < levelAround(problem, b);
    });
    Survey survey(problem, origins[origins.size() / 2], crew);
    survey.explore(origins);
    return survey.tissue(origins);
}

Tissue surveyTissue(const Problem& problem, int threads) {
    Tissue tissue;
    Crew::run(threads, [&](Crew& crew) { tissue = surveyTissue(problem, crew); });
    return tissue;
}

}  // namespace myofield::levelset
