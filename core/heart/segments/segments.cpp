#include "core/heart/segments/segments.hpp"

#include <algorithm>
#include <array>
#include <numbers>

#include "core/base/masks.hpp"
#include "core/base/statistics.hpp"
#include "core/compute/parallel.hpp"

namespace myofield {
namespace {

constexpr double sixty = std::numbers::pi / 3;
constexpr double fullTurn = 2 * std::numbers::pi;
constexpr double septalBandMm = 5;

double angleAbout(ImagePoint centre, ImagePoint point, Spacing spacing) {
    return std::atan2((point.y - centre.y) * spacing.y, (point.x - centre.x) * spacing.x);
}

/// Whether the ventricles narrow as the slices ascend, by the sign of a fitted slope.
bool narrowsWithSlice(const std::vector<int>& slices, const std::vector<double>& areas) {
    const double middle = mean(slices);
    double slope = 0;
    for (const int slice : slices) slope += (slice - middle) * areas[slice];
    return slope <= 0;
}

/// Whether muscle surrounds the cavity. Labels often close the outflow tract with a line of
/// myocardium, so a stretch that is both very thin and far thinner than the rest counts as a gap.
bool hasWholeWall(MaskView frame, Spacing spacing) {
    constexpr double lineMm = 2.5;
    constexpr double widestGapShare = 0.08;  // about 30 degrees
    const Mask labels = crop(frame, boundingRegion(frame, 1));
    Mask outside = labels;
    for (std::uint8_t& label : outside) label = label != LvCavity && label != LvMyocardium ? 1 : 0;
    const Image<float> depth = distanceTo(outside, spacing);
    const MaskView view = labels;
    std::vector<double> wallMm;
    for (int y = 0; y < view.rows; ++y) {
        for (int x = 0; x < view.columns; ++x) {
            const std::array beside{view.clamped(x - 1, y), view.clamped(x + 1, y),
                                    view.clamped(x, y - 1), view.clamped(x, y + 1)};
            if (view(x, y) == LvCavity && std::ranges::count(beside, LvCavity) < 4)
                wallMm.push_back(depth(x, y) - std::min(spacing.x, spacing.y));
        }
    }
    const double gapMm = std::clamp(median(wallMm) / 2, 0.1, lineMm);
    const auto gaps = std::ranges::count_if(wallMm, [&](double mm) { return mm < gapMm; });
    return static_cast<double>(gaps) <= widestGapShare * static_cast<double>(wallMm.size());
}

/// Muscle gains area in systole, so a slice that keeps less than this of its wall has come to cut
/// the valve or the atrium.
constexpr double leastWallArea = 0.85;

/// A slice's wall in each labelled phase, over that at ED, from the emptiest phase to the fullest.
/// `middle` is a slice in the middle of the LV, which shows how full each phase is.
std::vector<double> wallAreas(const LabelVolume& labels, int slice, int middle, int threads) {
    std::vector<std::pair<std::size_t, double>> phases(labels.phases());
    parallelFor(labels.phases(), threads, [&](int phase) {
        phases[phase] = {countLabel(labels.frame(middle, phase).values(), LvCavity),
                         countLabel(labels.frame(slice, phase).values(), LvMyocardium)};
    });
    std::erase_if(phases, [](const auto& phase) { return phase.first == 0; });
    std::ranges::sort(phases);
    const double atEd = phases.back().second;
    std::vector<double> areas(phases.size());
    std::ranges::transform(phases, areas.begin(),
                           [&](const auto& phase) { return atEd > 0 ? phase.second / atEd : 1; });
    return areas;
}

bool leavesForLong(const std::vector<double>& areas) {
    const auto gone = std::ranges::count_if(areas, [](double one) { return one < leastWallArea; });
    return 5 * gone > std::ssize(areas);
}

bool leavesInSystole(const std::vector<double>& areas) {
    return mean(std::span(areas).first((areas.size() + 3) / 4)) < leastWallArea;
}

/// Cuts `slices`, which run from the base, into thirds. Basal slices that cut the outflow tract, or
/// that the wall leaves, get no ring: their thickening means nothing, and they come and go with
/// small changes in the labels.
void assignRings(std::vector<int> slices, const LabelVolume& labels, int phase,
                 const Geometry& geometry, int threads, SegmentLayout& layout) {
    constexpr std::size_t fewestSlices = 4;
    // In a shorter stack, one slice is too much of the LV to leave out of its length.
    constexpr std::size_t finelySliced = 7;
    const int middle = slices[slices.size() / 2];
    const auto areas = [&] { return wallAreas(labels, slices[0], middle, threads); };
    // The base descends by no more than a quarter of the ventricle.
    const std::size_t fewest = std::max(slices.size() - slices.size() / 4, fewestSlices);
    std::vector<std::uint8_t> whole(labels.slices());
    const int basal = static_cast<int>(slices.size() + 1) - static_cast<int>(fewest);
    parallelFor(basal, threads, [&](int i) {
        whole[slices[i]] = hasWholeWall(labels.frame(slices[i], phase), geometry.spacing) ? 1 : 0;
    });
    const auto cut = [&] { return whole[slices[0]] == 0; };
    while (slices.size() > fewest &&
           (cut() || (slices.size() >= finelySliced && leavesForLong(areas()))))
        slices.erase(slices.begin());

    double lengthMm = 0;
    for (const int slice : slices) lengthMm += geometry.slabMm(slice);
    double passedMm = 0;
    for (const int slice : slices) {
        const double slab = geometry.slabMm(slice);
        layout.slices[slice].ring = static_cast<int>(3 * (passedMm + slab / 2) / lengthMm - 1e-6);
        passedMm += slab;
    }
    // One more may go without moving the thirds, if the basal ring has another.
    if (slices.size() > fewestSlices && layout.slices[slices[1]].ring == 0) {
        const std::vector<double> own = areas();
        if (cut() || leavesForLong(own) || leavesInSystole(own)) layout.slices[slices[0]].ring = -1;
    }
}

/// Converters that drop the orientation leave a stack along the axes, as no true short axis is.
bool hasTrueOrientation(const Geometry& geometry) {
    const Vector3 n = geometry.normal();
    return geometry.oriented && std::max({std::abs(n.x), std::abs(n.y), std::abs(n.z)}) < 0.9999;
}

/// The direction in which the RV's contact with the septum ends on the anterior side.
std::optional<double> insertionOf(MaskView frame, ImagePoint centre, const SegmentLayout& layout) {
    const Region region = boundingRegion(frame);
    const Mask labels = crop(frame, region);
    centre = {centre.x - region.x, centre.y - region.y};
    const Image<float> fromWall = distanceTo(maskOfLabel(labels, LvMyocardium), layout.spacing);
    const auto rv = centroidOfLabel(labels, RvCavity);
    if (!rv) return std::nullopt;

    const double towardsRv = angleAbout(centre, *rv, layout.spacing);
    const double anterior = layout.seenFromApex ? 1 : -1;
    std::vector<double> turns;
    for (int y = 0; y < labels.rows(); ++y) {
        for (int x = 0; x < labels.columns(); ++x) {
            if (labels(x, y) != RvCavity || fromWall(x, y) > septalBandMm) continue;
            const double angle = angleAbout(centre, {1.0 * x, 1.0 * y}, layout.spacing);
            turns.push_back(anterior * std::remainder(angle - towardsRv, fullTurn));
        }
    }
    // A leaking or a stunted RV should not turn the bullseye far.
    const double turn = turns.empty() ? sixty : quantile(turns, 0.98);
    return towardsRv + anterior * std::clamp(turn, 0.6 * sixty, 1.4 * sixty);
}

void findInsertion(const LabelVolume& labels, int phase, const Geometry& geometry, int threads,
                   SegmentLayout& layout) {
    // The middle ring has the clearest insertion; the others stand in for it.
    for (const int ring : {1, 0, 2}) {
        std::vector<std::optional<double>> found(labels.slices());
        parallelFor(labels.slices(), threads, [&](int slice) {
            if (layout.slices[slice].ring != ring) return;
            found[slice] =
                insertionOf(labels.frame(slice, phase), layout.slices[slice].centre, layout);
        });
        std::vector<double> angles;
        for (const std::optional<double> angle : found) {
            if (!angle) continue;
            const double first = angles.empty() ? *angle : angles[0];
            angles.push_back(first + std::remainder(*angle - first, fullTurn));
        }
        if (angles.empty()) continue;
        layout.insertionAngle = median(angles);
        return;
    }
    const Vector3 rightAnterior{-1, -1, 0};
    const double towardsRv = hasTrueOrientation(geometry)
                                 ? std::atan2(dot(rightAnterior, geometry.yDirection),
                                              dot(rightAnterior, geometry.xDirection))
                                 : std::numbers::pi;
    layout.insertionAngle = towardsRv + (layout.seenFromApex ? sixty : -sixty);
    layout.warnings.emplace_back("no RV is labelled, so the place of the septum is assumed");
}

}  // namespace

std::string segmentName(int segment) {
    constexpr std::array walls{"anterior", "anteroseptal",  "inferoseptal",
                               "inferior", "inferolateral", "anterolateral"};
    constexpr std::array apicalWalls{"anterior", "septal", "inferior", "lateral"};
    if (segment > 12) return std::string("apical ") + apicalWalls.at(segment - 13);
    return std::string(segment > 6 ? "mid " : "basal ") + walls.at((segment - 1) % 6);
}

int SegmentLayout::segmentAt(ImagePoint point, int slice) const {
    const auto& [ring, centre] = slices.at(slice);
    if (ring < 0) return 0;
    const double pastInsertion =
        (seenFromApex ? -1 : 1) * (angleAbout(centre, point, spacing) - insertionAngle);
    // The anterior segment of every ring is centred 30 degrees before the insertion.
    const int count = ring == 2 ? 4 : 6;
    const auto place = std::lround((pastInsertion + sixty / 2) / fullTurn * count);
    return 1 + 6 * ring + static_cast<int>((place % count + count) % count);
}

SegmentLayout layOutSegments(const LabelVolume& labels, int phase, const Geometry& geometry,
                             std::optional<int> baseSlice, std::optional<int> apexSlice,
                             int threads) {
    SegmentLayout layout{.spacing = geometry.spacing};
    layout.slices.resize(labels.slices());
    std::vector<double> areas(labels.slices());
    parallelFor(labels.slices(), threads, [&](int slice) {
        const MaskView frame = labels.frame(slice, phase);
        const auto centre = centroidOfLabel(frame, LvCavity);
        if (!centre || !holdsLabel(frame.values(), LvMyocardium)) return;
        layout.slices[slice].centre = *centre;
        // The LV alone narrows towards both ends, but the RV widens up to its valve.
        areas[slice] = static_cast<double>(countLabel(frame.values(), LvCavity) +
                                           countLabel(frame.values(), RvCavity));
    });
    std::vector<int> used;
    for (int slice = 0; slice < labels.slices(); ++slice) {
        if (areas[slice] > 0) used.push_back(slice);
    }
    layout.baseFirst = baseSlice && apexSlice && baseSlice != apexSlice
                           ? *baseSlice < *apexSlice
                           : narrowsWithSlice(used, areas);
    const int towardsApex = layout.baseFirst ? 1 : -1;
    std::erase_if(used, [&](int slice) {
        return towardsApex * (slice - baseSlice.value_or(slice)) < 0 ||
               towardsApex * (slice - apexSlice.value_or(slice)) > 0;
    });
    if (used.empty()) return layout;

    if (!layout.baseFirst) std::reverse(used.begin(), used.end());
    assignRings(used, labels, phase, geometry, threads, layout);

    // The viewer looks along the normal.
    if (hasTrueOrientation(geometry)) {
        const Vector3 usualApex{0.6, -0.6, -0.5};
        const Vector3 apex = used.size() > 1 ? towardsApex * geometry.sliceStep() : usualApex;
        layout.seenFromApex = dot(apex, geometry.normal()) < 0;
    } else {
        layout.warnings.emplace_back(
            "the input has no true orientation: the segments assume a view from the apex");
    }
    findInsertion(labels, phase, geometry, threads, layout);
    return layout;
}

LabelVolume assignSegments(const LabelVolume& labels, int phase, const SegmentLayout& layout) {
    LabelVolume segments(labels.extent().onePhase());
    for (int slice = 0; slice < labels.slices(); ++slice) {
        const Region region = boundingRegion(labels.frame(slice, phase));
        for (int y = region.y; y < region.y + region.rows; ++y) {
            for (int x = region.x; x < region.x + region.columns; ++x) {
                if (labels(x, y, slice, phase) != LvMyocardium) continue;
                segments(x, y, slice) = layout.segmentAt({1.0 * x, 1.0 * y}, slice);
            }
        }
    }
    return segments;
}

}  // namespace myofield
