#include "core/levelset/survey.hpp"

#include <utility>

#include "core/base/statistics.hpp"
#include "core/levelset/probes.hpp"
#include "core/levelset/shading_fit.hpp"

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
float narrowestTolerance(const Problem& problem, float level, float smoothedNoise) {
    const float span = spanOf(problem.image);
    return std::max({3 * smoothedNoise, 0.06F * std::min(std::abs(level), span), 0.01F * span,
                     1e-5F * std::abs(level) + 1e-20F});
}

class Survey {
public:
    Survey(const Problem& problem, Voxel origin)
        : problem_(problem),
          inverse_(inverseSpacing(problem)),
          weights_(smoothingWeights(problem, probeSmoothing)),
          fit_(problem, origin),
          level_(levelAround(problem, origin)),
          noise_(noiseAround(problem, origin)),
          origin_(origin),
          narrowest_(narrowestTolerance(problem, level_, noise_ * noiseGain(weights_))),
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
            found_ = {};
            fit_ = ShadingFit(problem_, origin_);
            const int cells = spread(origins, cell);
            std::vector<float> edges = found_.darker;
            edges.insert(edges.end(), found_.brighter.begin(), found_.brighter.end());
            // The second bound keeps the rays from crossing the main edges.
            const auto wanted = static_cast<float>(
                std::min(4 * median(found_.residuals), 0.3 * quantile(edges, 0.75)));
            if (wanted > 1.1F * tolerance_) {
                tolerance_ = wanted;
            } else if (edges.size() < enoughEdges && cells < enoughCells && cell >= 4) {
                cell /= 2;
            } else {
                break;
            }
        }
    }

    Tissue tissue() const {
        const float down = reachTowards(found_.darker);
        const float up = reachTowards(found_.brighter);
        // A side without neighbours needs no limit but a generous one.
        const float open = 3 * std::max({down, up, tolerance_});
        const float gain = shading_.gain(origin_);
        Tissue tissue{gain * level_, gain * (level_ - (down > 0 ? down : open)),
                      gain * (level_ + (up > 0 ? up : open)), noise_, shading_};
        for (float& coefficient : tissue.shading.coefficients) coefficient /= gain;
        tissue.shading.lowest /= gain;
        tissue.shading.highest /= gain;
        return tissue;
    }

private:
    /// Distances from the tissue's level.
    struct Findings {
        std::vector<float> residuals;  ///< of the tissue itself
        std::vector<float> darker;     ///< of what lies beyond each edge
        std::vector<float> brighter;
    };

    /// A gain cannot be read from tissue that gives no signal.
    bool showsShading() const { return level_ > 2 * narrowest_; }

    /// The smoothed image without its shading, less the tissue's level.
    float deviationAt(Voxel v) const {
        return smoothedAt(problem_.image, v, weights_) / shading_.gain(v) - level_;
    }

    /// Casts six rays from one voxel in each cell that a ray reaches, and refits the shading after
    /// each generation, so that it is always known a little ahead. Returns the cells reached.
    int spread(const std::vector<Voxel>& origins, float cell) {
        const Extent& extent = problem_.image.extent;
        const auto cellOf = [&](Voxel v) {
            const auto part = [&](int i, float inverse) {
                return static_cast<int>(static_cast<float>(i) / std::max(cell * inverse, 1.0F));
            };
            return Voxel{part(v.x, inverse_.x), part(v.y, inverse_.y), part(v.z, inverse_.z)};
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
            for (const Voxel from : std::exchange(next, {})) {
                if (std::abs(deviationAt(from)) > 2 * tolerance_) continue;
                for (const Voxel direction : directions) {
                    const float inverse = component(inverse_, direction);
                    if (inverse == 0) continue;
                    cast(from, direction, static_cast<int>(cell * inverse) + 3, reach);
                }
            }
            if (showsShading()) shading_ = fit_.solve();
        }
        return cells;
    }

    template <class Reach>
    void cast(Voxel from, Voxel direction, int length, const Reach& reach) {
        profile_.assign(1, deviationAt(from));
        int inside = 0;  // the last step within the tolerance
        while (inside < length && std::ssize(profile_) - inside <= 2) {
            const int step = static_cast<int>(profile_.size());
            if (!problem_.image.contains(along(from, direction, step))) break;
            profile_.push_back(deviationAt(along(from, direction, step)));
            if (std::abs(profile_.back()) < tolerance_) inside = step;
            if (std::abs(profile_.back()) > 2 * tolerance_) break;
        }
        const bool left = inside + 1 < std::ssize(profile_);
        const bool fine = isFine(inverse_, direction);
        if (left && fine) measureEdge(along(from, direction, inside), direction);

        const int pure = left && fine ? inside - 1 : inside;  // the last is part of the edge
        if (pure < 1) return;
        float sum = 0;
        for (int step = 1; step <= pure; ++step) {
            sum += profile_[step];
            found_.residuals.push_back(std::abs(profile_[step]));
        }
        const Voxel middle = along(from, direction, (pure + 1) / 2);
        if (showsShading()) {
            // Texture, unlike noise, does not average out along a ray.
            const double error =
                std::pow(tolerance_ / narrowest_, 2) * tolerance_ / std::sqrt(pure);
            fit_.observe(middle, shading_.gain(middle) * (1 + sum / pure / level_), error / level_);
        }
        reach(middle);
        reach(along(from, direction, left ? std::max(1, pure - 1) : pure));
    }

    /// Follows the profile from the last voxel inside until it levels out.
    void measureEdge(Voxel last, Voxel direction) {
        constexpr int longest = 8;
        const float sign = deviationAt(along(last, direction, 1)) > 0 ? 1 : -1;
        const auto depthAt = [&](int step) {
            return sign * deviationAt(along(last, direction, step));
        };
        float depth = depthAt(1);
        float steepest = depth - depthAt(0);
        for (int step = 2; step <= longest; ++step) {
            if (!problem_.image.contains(along(last, direction, step))) return;
            const float rise = depthAt(step) - depth;
            depth += std::max(rise, 0.0F);
            if (rise < 0.6F * steepest) {
                if (depthAt(step + 1) < 0.7F * depth) return;  // the ray only grazed an edge
                break;
            }
            steepest = std::max(steepest, rise);
        }
        if (depth < 1.5F * tolerance_ || steepest < 0.5F * tolerance_) return;  // mere texture
        (sign > 0 ? found_.brighter : found_.darker).push_back(depth);
    }

    /// How far the window reaches on one side: nearly half-way to the usual neighbour, yet clear
    /// of the most similar ones. 0 if next to nothing lies on that side.
    float reachTowards(const std::vector<float>& edges) const {
        if (10 * edges.size() <= found_.darker.size() + found_.brighter.size()) return 0;
        return std::max<float>(tolerance_,
                               std::min(0.48 * median(edges), 0.75 * quantile(edges, 0.15)));
    }

    const Problem& problem_;
    PerAxis inverse_;
    PerAxis weights_;
    ShadingFit fit_;
    Shading shading_;
    float level_;
    float noise_;
    Voxel origin_;
    float narrowest_;
    float tolerance_;
    std::vector<float> profile_;
    Findings found_;
};

}  // namespace

Tissue surveyTissue(const Problem& problem) {
    std::vector<Voxel> origins = originsOf(problem);
    std::stable_sort(origins.begin(), origins.end(), [&](Voxel a, Voxel b) {
        return levelAround(problem, a) < levelAround(problem, b);
    });
    Survey survey(problem, origins[origins.size() / 2]);
    survey.explore(origins);
    return survey.tissue();
}

}  // namespace myofield::levelset
