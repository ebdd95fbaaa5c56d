#include "core/heart/analysis/learned/finding.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "core/base/masks.hpp"
#include "core/base/vectorised.hpp"
#include "core/compute/parallel.hpp"
#include "core/heart/analysis/learned/cleaning.hpp"
#include "core/heart/analysis/learned/evidence.hpp"
#include "core/heart/analysis/parts.hpp"

namespace myofield::analysis {
namespace {

constexpr int windowSide = 128;
constexpr int widestSearch = 320;  // pixels, which is about half a metre
constexpr int searchedSlices = 3;
// The network has learned from adults. A smaller LV is enlarged, and a heart that would not fit
// the window is reduced. These are in the network's pixels.
constexpr double smallestLvPixels = 28;
constexpr double widestHeartPixels = 112;

/// What one look at some slices shows of the heart.
struct Sighting {
    Window window;
    Prediction seen;
    std::vector<Evidence> left;  ///< for each of the slices

    int clearSlices() const {
        return static_cast<int>(std::ranges::count_if(left, isClearVentricle));
    }
    /// The place, among the slices, at which half of the cavity lies on either side.
    int middle() const {
        std::vector<double> running(left.size());
        std::transform_inclusive_scan(left.begin(), left.end(), running.begin(), std::plus(),
                                      [](const Evidence& one) { return one.areaMm2; });
        return static_cast<int>(std::ranges::lower_bound(running, running.back() / 2) -
                                running.begin());
    }
};

Sighting look(const Setting& setting, const Window& window, const std::vector<int>& slices,
              int phase, std::optional<ImagePoint> near) {
    const Viewer viewer(setting, window, slices, phase);
    Sighting sighting{window, viewer.predict(viewer.cutOut({&phase, 1}), {}).get()};
    keepOneHeart(sighting.seen, window, near, setting.backend.threads());
    sighting.left.resize(slices.size());
    parallelFor(sighting.seen.labels.slices(), setting.backend.threads(), [&](int slice) {
        sighting.left[slice] = weigh(sighting.seen.frame(slice), Structure::Lv, window);
    });
    return sighting;
}

Window windowAt(const Setting& setting, ImagePoint centre) {
    return {centre, setting.stack.geometry.spacing, setting.model.spacingMm(), windowSide,
            windowSide};
}

Window wholeFrame(const Setting& setting) {
    const Volume<float>& pixels = setting.stack.pixels;
    Window window = windowAt(setting, {(pixels.columns() - 1) / 2.0, (pixels.rows() - 1) / 2.0});
    const auto sideFor = [&](double mm) {
        const double side = std::clamp<double>(mm / window.pixelMm, windowSide, widestSearch);
        return static_cast<int>(std::lround(side / network::sideMultiple)) * network::sideMultiple;
    };
    window.columns = sideFor(pixels.columns() * window.spacing.x);
    window.rows = sideFor(pixels.rows() * window.spacing.y);
    return window;
}

std::vector<int> middleSlices(const Stack& stack) {
    const int slices = stack.pixels.slices();
    const int stride = std::max(1, slices / 10);
    std::vector<int> middle;
    for (int i = -(searchedSlices / 2); i <= searchedSlices / 2; ++i) {
        const int slice = slices / 2 + i * stride;
        if (slice >= 0 && slice < slices) middle.push_back(slice);
    }
    return middle;
}

/// The centroid of some labels' probabilities in the window, if they have any.
std::optional<ImagePoint> centreOf(const Setting& setting, const Sighting& sighting, Label low,
                                   Label high) {
    network::Shares counted{};
    std::fill(counted.begin() + low, counted.begin() + high + 1, 255);
    // The moments in x and y, and in z the sum of the weights.
    std::vector<Vector3> moments(sighting.seen.shares.slices());
    parallelFor(sighting.seen.shares.slices(), setting.backend.threads(), [&](int slice) {
        vectorised([&, frame = sighting.seen.shares.frame(slice), kept = network::packed(counted)] {
            Vector3 sum;
            for (int y = 0; y < frame.rows; ++y) {
                unsigned weights = 0;
                unsigned moment = 0;
                for (int x = 0; x < frame.columns; ++x) {
                    const std::uint32_t own = network::packed(frame(x, y)) & kept;
                    const unsigned all =
                        (own & 255U) + (own >> 8U & 255U) + (own >> 16U & 255U) + (own >> 24U);
                    const unsigned weight = all < 64 ? 0 : all;
                    weights += weight;
                    moment += weight * x;
                }
                sum = sum + Vector3{1.0 * moment, 1.0 * weights * y, 1.0 * weights};
            }
            moments[slice] = sum;
        });
    });
    const Vector3 sum = std::accumulate(moments.begin(), moments.end(), Vector3());
    if (sum.z == 0) return std::nullopt;
    return ImagePoint{sum.x / sum.z, sum.y / sum.z};
}

Place placeOf(const Setting& setting, const Sighting& sighting) {
    const Window& seen = sighting.window;
    const ImagePoint left =
        centreOf(setting, sighting, LvMyocardium, LvCavity).value_or(seen.middle());
    const ImagePoint right = centreOf(setting, sighting, RvCavity, RvCavity).value_or(left);
    const ImagePoint centre{std::lerp(left.x, right.x, 0.35), std::lerp(left.y, right.y, 0.35)};

    std::vector<double> lvPixels(sighting.left.size());
    std::vector<double> reaches(sighting.left.size());
    parallelFor(sighting.seen.labels.slices(), setting.backend.threads(), [&](int slice) {
        const std::span<const std::uint8_t> labels = sighting.seen.labels.frame(slice).values();
        lvPixels[slice] =
            static_cast<double>(countLabel(labels, LvMyocardium) + countLabel(labels, LvCavity));
        for (const ImagePoint end :
             pixelsOfLabels(labels, seen.columns, RvCavity, LvCavity).runEnds(seen.columns))
            reaches[slice] = std::max(reaches[slice], distanceMm(end, centre, {}));
    });
    const double widestLv = 2 * std::sqrt(std::ranges::max(lvPixels) / std::numbers::pi);
    const double reach = std::ranges::max(reaches);
    Place place{seen, seen.toStack(left)};
    place.window.centre = seen.toStack(centre);
    place.window.angle = std::atan2(left.y - right.y, left.x - right.x);
    place.window.rvOnLeft = left != right;
    place.window.pixelMm *=
        std::max(std::min(widestLv / smallestLvPixels, 1.0), 2 * reach / widestHeartPixels);
    const int middle = sighting.middle();
    place.guess = guessExtremes(setting.stack, {seen.toStack(sighting.left[middle].centre), middle},
                                widestLv * seen.pixelMm / 2, setting.backend.threads());
    return place;
}

}  // namespace

std::vector<int> allSlices(const Stack& stack) {
    std::vector<int> slices(stack.pixels.slices());
    std::iota(slices.begin(), slices.end(), 0);
    return slices;
}

std::optional<Place> findHeart(const Setting& setting, std::optional<Click> click) {
    const Stack& stack = setting.stack;
    if (std::min(stack.pixels.columns(), stack.pixels.rows()) < 2) return std::nullopt;
    const int phase = typicalPhase(stack, setting.backend.threads());
    const std::vector<int> slices = allSlices(stack);
    const auto heartAt = [&](ImagePoint point) -> std::optional<Place> {
        const Window window = windowAt(setting, point);
        const Sighting close = look(setting, window, slices, phase, window.middle());
        // In a whole stack, a ventricle that shows in one slice alone is a likeness.
        if (close.clearSlices() < (slices.size() > 3 ? 2 : 1)) return std::nullopt;
        return placeOf(setting, close);
    };
    if (click) {
        if (const std::optional<Place> place = heartAt(click->point)) return place;
    }
    const Window whole = wholeFrame(setting);
    for (const std::vector<int>& searched : {middleSlices(stack), slices}) {
        const auto centre =
            centreOf(setting, look(setting, whole, searched, phase, {}), RvCavity, LvCavity);
        if (!centre) continue;
        if (const std::optional<Place> place = heartAt(whole.toStack(*centre))) return place;
    }
    // The whole frame's shading can hide a heart that a closer look finds.
    return heartAt(whole.centre);
}

}  // namespace myofield::analysis
