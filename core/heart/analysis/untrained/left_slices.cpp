#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/contours.hpp"
#include "core/base/error.hpp"
#include "core/base/statistics.hpp"
#include "core/heart/analysis/untrained/left_search.hpp"
#include "core/heart/analysis/untrained/left_ventricle.hpp"
#include "core/methods/phasefield/forcing.hpp"

namespace myofield::analysis {
namespace {

using wall::Walls;

// Pulls are as in wall::Guide, from one slice to the next.
constexpr float sliceInnerPull = 0.02F;
constexpr float sliceOuterPull = 0.03F;
constexpr float sliceThicknessPull = 0.03F;
constexpr float sliceDrift = 0.7F;

constexpr float directionReachMm = 45.0F;
constexpr float votingMuscle = 0.6F;  // of the middle slice's; atria have less
constexpr float anchorStepMm = 10.0F;
constexpr float rightClickMm = 5.0F;  // around it there is no LV cavity
constexpr float anchorOvalPrice = 4.0F;

/// Starts from the clearest and most typical of the walls in the slices around the click.
void anchor(Heart& heart, Click click, bool lookAround, wall::Searcher& searcher) {
    heart.middleSlice = click.slice;
    if (heart[{click.slice, 0}].left) return;
    const int stride = std::max(1, static_cast<int>(std::lround(anchorStepMm / heart.spacing().z)));
    std::vector<int> slices{click.slice};
    for (const int offset : {-stride, stride}) {
        const int slice = click.slice + offset;
        if (lookAround && heart.hasSlice(slice) && !heart[{slice, 0}].corrected)
            slices.push_back(slice);
    }
    const std::optional<Click>& right = heart.request().rv;
    std::vector<Image<float>> beliefs(slices.size());
    std::vector<wall::SeedTask> seeds(slices.size());
    for (std::size_t i = 0; i < slices.size(); ++i) {
        const wall::Slice image = heart.image({slices[i], 0});
        SliceHints hints = hintsOn(heart.request(), {slices[i], 0}).cavity;
        if (right && std::abs(right->slice - slices[i]) <= stride) {
            if (hints.keepOut.empty())
                hints.keepOut = Mask(image.pixels.columns, image.pixels.rows);
            paintStroke({&right->point, 1}, rightClickMm, image.spacing, 1, hints.keepOut);
        }
        beliefs[i] = phasefield::beliefOf(hints);
        seeds[i] = {image, click.point, beliefs[i]};
    }
    // A click near the wall sees the cavity askew; the first result's centre does not.
    std::vector<wall::Found> found = searcher.walls({}, seeds);
    for (std::size_t i = 0; i < seeds.size(); ++i) seeds[i].seed = found[i].walls.centre();
    const std::vector<wall::Found> centred = searcher.walls({}, seeds);
    found.insert(found.end(), centred.begin(), centred.end());
    std::vector<float> radii(found.size());
    std::transform(found.begin(), found.end(), radii.begin(),
                   [](const wall::Found& one) { return one.walls.outer.radiusMm(); });

    double least = HUGE_VAL;
    std::size_t best = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
        const Walls& walls = found[i].walls;
        const bool missed = walls.outer.depthOf(click.point, heart.spacing()) < 0 ||
                            (right && walls.inner.depthOf(right->point, heart.spacing()) > 0);
        const double price = found[i].cost + anchorOvalPrice * walls.outer.ovalness() +
                             std::abs(std::log(radii[i] / median(radii))) + (missed ? 10 : 0);
        if (price < least) best = i;
        least = std::min(least, price);
    }
    if (found[best].walls.levels.flat())
        fail("no left ventricle was found: the image is blank there");
    heart.middleSlice = slices[best % slices.size()];
    FrameModel& model = heart[{heart.middleSlice, 0}];
    model.left = found[best].walls;
    model.cost = found[best].cost;
    model.inside = true;
}

/// A walk from the middle slice to one end of the stack, which keeps its findings to itself.
class SliceWalk {
public:
    SliceWalk(const Heart& heart, int step, bool apical)
        : step_(step), apical_(apical), middle_(heart.middleSlice) {
        for (int slice = middle_ + step; heart.hasSlice(slice); slice += step) {
            models_.push_back(heart[{slice, 0}].corrected ? heart[{slice, 0}] : FrameModel());
        }
    }

    bool ended() const { return done_ == std::ssize(models_); }

    /// The search of the next slice, which must be run before the walk goes on.
    LeftSearch next(const Heart& heart, float pull) {
        const Walls* before = wallsAt(heart, middle_ - step_, 0);
        const Walls* last = wallsAt(heart, middle_, 0);
        for (int i = 0; i < done_; ++i) {
            if (models_[i].left) before = std::exchange(last, &*models_[i].left);
        }
        FrameModel& model = models_[done_++];
        return {{middle_ + step_ * done_, 0},
                &model,
                {apical_ ? narrowed(heart, *last, before) : *last, pull * sliceInnerPull,
                 pull * sliceOuterPull, pull * sliceThicknessPull, sliceDrift}};
    }

    void copyInto(Heart& heart) const {
        for (int i = 0; i < done_; ++i) heart[{middle_ + step_ * (i + 1), 0}] = models_[i];
    }

private:
    int step_;
    bool apical_;
    int middle_;
    int done_ = 0;
    std::vector<FrameModel> models_;
};

/// Takes the walks up to `count` slices on, in step.
void walkOn(const Heart& heart, std::span<SliceWalk> walks, int count, float pull,
            wall::Searcher& searcher) {
    std::vector<LeftSearch> searches;
    searches.reserve(walks.size());
    for (int done = 0; done < count; ++done) {
        searches.clear();
        for (SliceWalk& walk : walks) {
            if (!walk.ended()) searches.push_back(walk.next(heart, pull));
        }
        searchLeft(heart, searches, true, searcher);
    }
}

/// The ventricles narrow towards the apex: the left by its radius, and the right by its depth.
int apexDirection(const Heart& heart, int reach) {
    const auto muscleAt = [&](int slice) {
        const Walls* walls = wallsAt(heart, slice, 0);
        return walls != nullptr ? median(muscleDepth(heart.image({slice, 0}), *walls)) : -1;
    };
    const double least = votingMuscle * muscleAt(heart.middleSlice);
    int first = 0;
    int last = 0;
    while (first > -reach && muscleAt(heart.middleSlice + first - 1) > least) --first;
    while (last < reach && muscleAt(heart.middleSlice + last + 1) > least) ++last;
    std::vector<std::pair<float, float>> sizes;
    for (int offset = first; offset <= last; ++offset) {
        const Walls* walls = wallsAt(heart, heart.middleSlice + offset, 0);
        const wall::PerRay right =
            bloodBeyond(heart.image({heart.middleSlice + offset, 0}), *walls);
        sizes.emplace_back(walls->outer.radiusMm(), *std::max_element(right.begin(), right.end()));
    }
    // Every pair of slices has a bounded vote, so that one poor slice cannot decide.
    float widening = 0;
    for (std::size_t later = 0; later < sizes.size(); ++later) {
        for (std::size_t earlier = 0; earlier < later; ++earlier) {
            widening += std::clamp(sizes[later].first - sizes[earlier].first, -4.0F, 4.0F) +
                        std::clamp(sizes[later].second - sizes[earlier].second, -4.0F, 4.0F);
        }
    }
    return widening > 0 ? -1 : 1;
}

}  // namespace

void followLeftThroughSlices(Heart& heart, Click click, const Options& options,
                             wall::Searcher& searcher) {
    anchor(heart, click, options.neighbours, searcher);
    const float pull = options.neighbours ? 1 : 0;
    const int reach = static_cast<int>(
        std::min<double>(std::max(2.0, directionReachMm / heart.spacing().z), heart.slices()));
    // The walk to the apex is made again, with walls that keep narrowing. Where there are hands to
    // spare, it is begun both ways before the apex is known.
    constexpr int searchesOfAStep = 3;
    std::array walks{SliceWalk(heart, -1, false), SliceWalk(heart, 1, false),
                     SliceWalk(heart, -1, true), SliceWalk(heart, 1, true)};
    const std::span<SliceWalk> plain(walks.data(), 2);
    const bool spare = searcher.width() >= searchesOfAStep * std::ssize(walks);
    walkOn(heart, plain, 1, pull, searcher);
    for (const SliceWalk& walk : plain) walk.copyInto(heart);
    walkOn(heart, spare ? walks : plain, reach - 1, pull, searcher);
    for (const SliceWalk& walk : plain) walk.copyInto(heart);

    heart.towardsApex = apexDirection(heart, reach);
    std::array kept{walks[heart.towardsApex > 0 ? 0 : 1], walks[heart.towardsApex > 0 ? 3 : 2]};
    walkOn(heart, kept, heart.slices(), pull, searcher);
    for (const SliceWalk& walk : kept) walk.copyInto(heart);
}

}  // namespace myofield::analysis
