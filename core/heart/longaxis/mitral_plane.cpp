#include "core/heart/longaxis/mitral_plane.hpp"

#include <numeric>

#include "core/base/masks.hpp"
#include "core/base/text.hpp"
#include "core/heart/longaxis/function.hpp"

namespace myofield::longaxis {
namespace {

/// Nearer the valve than this, a slice of the usual thickness shows partly atrium.
constexpr double leastClearanceMm = 3;
/// Two views that place the valve further apart than a slice is thick add nothing to the slices.
constexpr double widestValveGapMm = 8;
/// The basal third of a ventricle is near enough a cylinder to be filled in from its profile.
constexpr double longestFillMm = 28;

/// The cavity's outline in one view and phase, with each point's height towards the base.
struct Profile {
    const Line* outline = nullptr;
    Spacing spacing;
    std::vector<double> heights;

    double valve() const { return (heights.front() + heights.back()) / 2; }
    /// A slanting valve is taken as level, through its middle.
    double widthBelowValve(double depthMm) const {
        const double top = std::min(heights.front(), heights.back()) - 0.01;
        return chordMm(*outline, heights, std::min(valve() - depthMm, top), spacing);
    }
};

Profile profileOf(const View& view, int phase, int phases, Vector3 toBase) {
    const auto own = static_cast<int>(view.phases.size());
    Profile profile{&view.phases[matchingPhase(phase, phases, own)].endocardium, view.grid.spacing};
    for (const ImagePoint point : *profile.outline)
        profile.heights.push_back(dot(view.grid.toPatient(point) - PatientPoint(), toBase));
    return profile;
}

/// Makes the `count` innermost pixels of `shape` the frame's whole cavity.
void setCavity(ImageView<std::uint8_t> frame, MaskView shape, std::size_t count, Spacing spacing) {
    std::ranges::replace(frame, LvCavity, Background);
    if (count == 0) return;
    const Region region = boundingRegion(shape, 1);
    const Image<float> depth = signedDistance(crop(shape, region), spacing);
    std::vector<int> order(depth.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](int pixel) { return depth[pixel]; });
    for (const int pixel : order) {
        if (count == 0 || depth[pixel] <= 0) break;
        std::uint8_t& label =
            frame(region.x + pixel % region.columns, region.y + pixel / region.columns);
        if (label == RvCavity) continue;
        label = LvCavity;
        --count;
    }
}

}  // namespace

BasalCut cutAtMitralPlane(const Tracks& tracks, const Geometry& geometry, const LabelVolume& labels,
                          const std::function<bool(int, int)>& staysBlank) {
    for (const Chambers chambers : {Chambers::Two, Chambers::Four}) {
        if (std::string cause = whyUnusable(tracks, chambers); !cause.empty())
            return {.cause = std::move(cause)};
    }
    const View& two = *tracks.find(Chambers::Two);
    const View& four = *tracks.find(Chambers::Four);
    const Profile sample = profileOf(four, 0, 1, geometry.normal());
    const Vector3 toBase =
        (sample.valve() > sample.heights[apexPoint] ? 1 : -1) * geometry.normal();
    const auto heightOf = [&](int slice) {
        return dot(geometry.origins[slice] - PatientPoint(), toBase);
    };
    std::vector<int> fromBase(labels.slices());
    std::iota(fromBase.begin(), fromBase.end(), 0);
    std::ranges::sort(fromBase, std::greater(), heightOf);
    // Each slab reaches half-way to its neighbours, as in Geometry::slabMm().
    std::vector<double> tops{heightOf(fromBase[0]) + geometry.slabMm(fromBase[0]) / 2};
    for (const int slice : fromBase) tops.push_back(tops.back() - geometry.slabMm(slice));

    BasalCut cut{labels, Image<float>(labels.slices(), labels.phases(), 1)};
    for (int phase = 0; phase < labels.phases(); ++phase) {
        const std::array profiles{profileOf(two, phase, labels.phases(), toBase),
                                  profileOf(four, phase, labels.phases(), toBase)};
        const double gap = std::abs(profiles[0].valve() - profiles[1].valve());
        if (gap > widestValveGapMm) {
            return {.cause = concat("the 2- and 4-chamber views place the valve ", fixed(gap, 0),
                                    " mm apart")};
        }
        const double valve = (profiles[0].valve() + profiles[1].valve()) / 2;
        const auto cavityOf = [&](int slice) {
            return maskOfLabel(labels.frame(slice, phase), LvCavity);
        };
        if (std::ranges::none_of(fromBase, [&](int slice) {
                return std::ranges::count(labels.frame(slice, phase), LvCavity) > 0;
            }))
            continue;
        // The cavity's area at any height, from the last whole slice and the views' widths.
        const auto section = [&](double height) {
            return profiles[0].widthBelowValve(valve - height) *
                   profiles[1].widthBelowValve(valve - height);
        };
        const auto fullness = [&](int slice) {
            return static_cast<double>(countInside(cavityOf(slice))) /
                   std::max(section(heightOf(slice)), 1.0);
        };
        // A contour near the valve is often drawn round only part of the cavity. It is then much
        // smaller, against the views' widths, than that of the next slice.
        constexpr double leastFullness = 0.7;
        const auto whole = std::ranges::adjacent_find(fromBase, [&](int slice, int next) {
            return heightOf(slice) <= valve - leastClearanceMm && fullness(slice) > 0 &&
                   (heightOf(slice) < valve - longestFillMm / 2 ||
                    fullness(slice) >= leastFullness * fullness(next));
        });
        if (whole == fromBase.end() || valve - heightOf(*whole) > longestFillMm)
            return {.cause = "the short-axis contours stop far short of the valve"};
        if (valve > tops[0] + leastClearanceMm)
            return {.cause = "the short-axis stack stops short of the valve"};

        const Mask model = cavityOf(*whole);
        const double modelSection = std::max(section(heightOf(*whole)), 1.0);
        for (int rank = 0; rank <= whole - fromBase.begin(); ++rank) {
            const int slice = fromBase[rank];
            if (slice == *whole && tops[rank] <= valve) continue;
            constexpr int layers = 8;
            const double below = std::max(std::min(valve, tops[rank]) - tops[rank + 1], 0.0);
            double share = 0;
            for (int layer = 0; below > 0 && layer < layers; ++layer)
                share += section(tops[rank + 1] + below * (layer + 0.5) / layers) / modelSection;
            share = std::min(share / layers * below / geometry.slabMm(slice), 1.0);

            const Mask own = cavityOf(slice);
            const std::size_t labelled = countInside(own);
            if (labelled == 0 && staysBlank && staysBlank(slice, phase)) share = 0;
            const double wanted = std::round(share * static_cast<double>(countInside(model)));
            const auto count = static_cast<std::size_t>(wanted);
            setCavity(cut.labels.frame(slice, phase), labelled >= count ? own : model, count,
                      geometry.spacing);
            cut.shares(slice, phase) =
                static_cast<float>(labelled > 0 ? wanted / static_cast<double>(labelled) : share);
        }
    }
    return cut;
}

}  // namespace myofield::longaxis
