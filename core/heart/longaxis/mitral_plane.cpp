#include "core/heart/longaxis/mitral_plane.hpp"

#include <numeric>

#include "core/base/masks.hpp"
#include "core/base/text.hpp"
#include "core/compute/parallel.hpp"
#include "core/heart/longaxis/function.hpp"

namespace myofield::longaxis {
namespace {

/// Nearer the valve than this, a slice of the usual thickness shows partly atrium.
constexpr double leastClearanceMm = 3;
/// The annulus is a saddle up to about 9 mm high, whose low points the 2-chamber view cuts, and two
/// breath-holds may differ by 5 mm. Views that place the valve further apart have a wrong hinge.
constexpr double widestValveGapMm = 14;
/// The basal third of a ventricle is near enough a cylinder to be filled in from its profile.
constexpr double longestFillMm = 28;
/// A contour near the valve is often drawn round only part of the cavity. It is then smaller,
/// against the views' widths, than that of the next slice.
constexpr double leastFullness = 0.85;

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

/// Makes the `count` innermost pixels of the cavity of `source` the frame's whole cavity.
void setCavity(ImageView<std::uint8_t> frame, MaskView source, std::size_t count, Spacing spacing) {
    for (std::uint8_t& label : frame) label = label == LvCavity ? std::uint8_t{Background} : label;
    if (count == 0) return;
    const Mask shape = maskOfLabel(source, LvCavity);
    const Region region = boundingRegion(shape, 1);
    const Image<float> depth = signedDistance(crop(shape.view(), region), spacing);
    const auto labelAt = [&](int pixel) -> std::uint8_t& {
        return frame(region.x + pixel % region.columns, region.y + pixel / region.columns);
    };
    std::vector<std::pair<float, int>> order;
    for (int pixel = 0; pixel < std::ssize(depth); ++pixel) {
        if (depth[pixel] > 0 && labelAt(pixel) != RvCavity)
            order.emplace_back(-depth[pixel], pixel);
    }
    const auto end = order.begin() + static_cast<std::ptrdiff_t>(std::min(count, order.size()));
    std::nth_element(order.begin(), end, order.end());
    std::for_each(order.begin(), end, [&](const auto& one) { labelAt(one.second) = LvCavity; });
}

/// A stack's slices from the base to the apex, with their heights towards the base.
struct Slabs {
    Vector3 toBase;
    std::vector<int> slices;
    std::vector<double> middles;
    /// Each slab reaches half-way to its neighbours, as in Geometry::slabMm(). The last of these is
    /// the bottom of the last slab.
    std::vector<double> tops;

    Slabs(const Geometry& geometry, Vector3 up) : toBase(up), slices(geometry.origins.size()) {
        const auto heightOf = [&](int slice) {
            return dot(geometry.origins[slice] - PatientPoint(), toBase);
        };
        std::iota(slices.begin(), slices.end(), 0);
        std::ranges::sort(slices, std::greater(), heightOf);
        tops.push_back(heightOf(slices[0]) + geometry.slabMm(slices[0]) / 2);
        for (const int slice : slices) {
            middles.push_back(heightOf(slice));
            tops.push_back(tops.back() - geometry.slabMm(slice));
        }
    }

    double thicknessMm(int rank) const { return tops[rank] - tops[rank + 1]; }
};

/// The LV's base in one phase. A rank counts the slices from the base.
struct Base {
    const Slabs& slabs;
    std::array<Profile, 2> profiles;
    std::vector<double> pixels;  ///< of each slice's labelled cavity
    std::vector<bool> byPerson;

    double valve() const { return (profiles[0].valve() + profiles[1].valve()) / 2; }
    double depthMm(int rank) const { return valve() - slabs.middles[rank]; }
    /// In proportion to the cavity's area at that height, as the two views show it.
    double section(double height) const {
        return profiles[0].widthBelowValve(valve() - height) *
               profiles[1].widthBelowValve(valve() - height);
    }
    double fullness(int rank) const {
        return pixels[rank] / std::max(section(slabs.middles[rank]), 1.0);
    }
    /// However wide the steps, one slice below the valve may lack a whole contour.
    bool isNear(int rank) const {
        return depthMm(rank) <=
               std::max(longestFillMm, leastClearanceMm + 2 * slabs.thicknessMm(rank));
    }

    /// The first slice below the valve whose contour holds the whole cavity.
    std::optional<int> firstWhole() const {
        for (int rank = 0; rank + 1 < std::ssize(pixels) && isNear(rank); ++rank) {
            if (depthMm(rank) < leastClearanceMm || pixels[rank] == 0) continue;
            if (byPerson[rank] || !isNear(rank + 1) ||
                fullness(rank) >= leastFullness * fullness(rank + 1))
                return rank;
        }
        return std::nullopt;
    }

    /// How much of the cavity of slice `whole` the slab holds below the valve.
    double shareOf(int rank, int whole) const {
        constexpr int layers = 8;
        const double bottom = slabs.tops[rank + 1];
        const double below = std::min(valve(), slabs.tops[rank]) - bottom;
        if (below <= 0) return 0;
        double sum = 0;
        for (int layer = 0; layer < layers; ++layer)
            sum += section(bottom + below * (layer + 0.5) / layers);
        const double width = sum / layers / std::max(section(slabs.middles[whole]), 1.0);
        return std::min(width * below / slabs.thicknessMm(rank), 1.0);
    }
};

/// Cuts one phase of `labels` into `cut`, or returns why it cannot.
std::string cutPhase(const Base& base, const LabelVolume& labels, int phase, Spacing spacing,
                     BasalCut& cut) {
    const double gap = std::abs(base.profiles[0].valve() - base.profiles[1].valve());
    if (gap > widestValveGapMm)
        return concat("the 2- and 4-chamber views place the valve ", fixed(gap, 0), " mm apart");
    if (std::ranges::max(base.pixels) == 0) return {};
    const std::optional<int> whole = base.firstWhole();
    if (!whole) return "the short-axis contours stop far short of the valve";
    const Slabs& slabs = base.slabs;
    if (base.valve() > slabs.tops[0] + leastClearanceMm)
        return "the short-axis stack stops short of the valve";

    for (int rank = 0; rank <= *whole; ++rank) {
        if (rank == *whole && slabs.tops[rank] <= base.valve()) continue;
        const int slice = slabs.slices[rank];
        const double labelled = base.pixels[rank];
        const double share = labelled == 0 && base.byPerson[rank] ? 0 : base.shareOf(rank, *whole);
        const double wanted = std::round(share * base.pixels[*whole]);
        const ImageView<std::uint8_t> frame = cut.labels.frame(slice, phase);
        setCavity(frame, labels.frame(labelled >= wanted ? slice : slabs.slices[*whole], phase),
                  static_cast<std::size_t>(wanted), spacing);
        if (base.depthMm(rank) < -leastClearanceMm && !base.byPerson[rank]) {
            for (std::uint8_t& label : frame)
                label = label == LvMyocardium ? std::uint8_t{Background} : label;
        }
        cut.shares(slice, phase) = static_cast<float>(labelled > 0 ? wanted / labelled : share);
    }
    return {};
}

}  // namespace

BasalCut cutAtMitralPlane(const Tracks& tracks, const Geometry& geometry, const LabelVolume& labels,
                          const std::function<bool(int, int)>& byPerson, int threads) {
    for (const Chambers chambers : {Chambers::Two, Chambers::Four}) {
        if (std::string cause = whyUnusable(tracks, chambers); !cause.empty())
            return {.cause = std::move(cause)};
    }
    const View& two = *tracks.find(Chambers::Two);
    const View& four = *tracks.find(Chambers::Four);
    const Profile sample = profileOf(four, 0, 1, geometry.normal());
    const Slabs slabs(geometry,
                      (sample.valve() > sample.heights[apexPoint] ? 1 : -1) * geometry.normal());

    BasalCut cut{labels, Image<float>(labels.slices(), labels.phases(), 1)};
    std::vector<std::string> causes(labels.phases());
    parallelFor(labels.phases(), threads, [&](int phase) {
        Base base{slabs,
                  {profileOf(two, phase, labels.phases(), slabs.toBase),
                   profileOf(four, phase, labels.phases(), slabs.toBase)}};
        for (const int slice : slabs.slices) {
            base.pixels.push_back(
                static_cast<double>(countLabel(labels.frame(slice, phase).values(), LvCavity)));
            base.byPerson.push_back(byPerson(slice, phase));
        }
        causes[phase] = cutPhase(base, labels, phase, geometry.spacing, cut);
    });
    for (std::string& cause : causes) {
        if (!cause.empty()) return {.cause = std::move(cause)};
    }
    return cut;
}

}  // namespace myofield::longaxis
