#include "core/heart/strain/wall_motion.hpp"

#include "core/base/masks.hpp"
#include "core/base/vectorised.hpp"
#include "core/compute/parallel.hpp"
#include "core/heart/strain/ring_matching.hpp"
#include "core/methods/motion/corrections.hpp"

namespace myofield::strain {
namespace {

/// Calls `visit(point, weight)` for the same points of tissue in any phase's ring.
template <class Visit>
void forLandmarks(const Ring& ring, const Cycle& shares, Spacing spacing, Visit visit) {
    // The borders count most, since they alone decide how much the wall thickens.
    constexpr std::array<std::pair<double, double>, 4> depths{
        {{0, 1}, {1.0 / 3, 0.5}, {2.0 / 3, 0.5}, {1, 1}}};
    // Blood is not followed. A light hold on it only keeps the field there tidy.
    constexpr double bloodWeight = 0.03;
    const std::vector<ImagePoint> directions = ring.directions(spacing);
    for (int ray = 0; ray < rayCount; ++ray) {
        if (shares[ray] == 0) continue;
        for (const auto& [depth, weight] : depths)
            visit(ring.pointAt(directions[ray], ring.radiusAt(ray, depth)), weight);
        visit(ring.pointAt(directions[ray], ring.inner[ray] * (ray % 3 + 0.5) / 4), bloodWeight);
    }
}

void markTracked(const Ring& ring, const Cycle& shares, MaskView wall, Spacing spacing,
                 ImageView<float> tracked) {
    Cycle byAngle(rayCount, NAN);
    for (int ray = 0; ray < rayCount; ++ray) {
        const long place = std::lround(ring.angle[ray] / radiansPerRay);
        byAngle[(place % rayCount + rayCount) % rayCount] = shares[ray];
    }
    bridgeGaps(byAngle);
    const Region region = boundingRegion(wall);
    for (int y = region.y; y < region.y + region.rows; ++y) {
        for (int x = region.x; x < region.x + region.columns; ++x) {
            if (wall(x, y) != LvMyocardium) continue;
            const double angle =
                std::atan2((y - ring.centre.y) * spacing.y, (x - ring.centre.x) * spacing.x);
            tracked(x, y) = static_cast<float>(valueAt(byAngle, angle / radiansPerRay));
        }
    }
}

}  // namespace

void holdToRings(std::vector<Ring> rings, Borders source, const Stack& stack, MaskView wall,
                 int slice, Region region, motion::Tracking& tracking, ImageView<float> tracked) {
    const Spacing& spacing = stack.geometry.spacing;
    const int reference = tracking.reference;
    followTissue(rings, source, stack.pixels, slice, reference, spacing);
    const Cycle shares = trackedShares(rings);
    markTracked(rings[reference], shares, wall, spacing, tracked);

    std::vector<motion::Landmark> landmarks;
    forLandmarks(rings[reference], shares, spacing, [&](ImagePoint point, double weight) {
        landmarks.push_back({point, weight});
    });
    if (landmarks.empty()) return;
    const motion::LandmarkFit fit(tracking.fields[0].lattice, std::move(landmarks));
    nestedFor(static_cast<int>(rings.size()), [&](int phase) {
        if (phase == reference) return;
        std::vector<ImagePoint> destinations;
        forLandmarks(rings[phase], shares, spacing,
                     [&](ImagePoint point, double) { destinations.push_back(point); });
        // Undoing a fold beside the wall moves the wall too, so the two take turns until they
        // agree.
        constexpr int mostTurns = 8;
        motion::Field& field = tracking.fields[phase];
        for (int turn = 0; turn < mostTurns; ++turn) {
            fit.apply(destinations, field, slice);
            if (!motion::unfold(field, slice, region)) break;
        }
    });
}

void smoothAndUnfold(motion::Tracking& tracking, int slice, Region region) {
    // Five or six harmonics of the heart rate hold a ventricle's volume curve.
    constexpr double halvedHarmonic = 7;
    const auto phases = static_cast<int>(tracking.fields.size());
    const LowPass filter(phases, halvedHarmonic);
    std::vector<std::vector<float>> rough(phases);
    for (int phase = 0; phase < phases; ++phase)
        rough[phase].swap(tracking.fields[phase].parts[slice]);
    nestedFor(phases, [&](int phase) {
        if (rough[phase].empty()) return;
        std::vector<float>& smooth = tracking.fields[phase].parts[slice];
        smooth.resize(rough[phase].size());
        vectorised([&] {
            for (int from = 0; from < phases; ++from) {
                const auto weight = static_cast<float>(filter.weight(from, phase));
                for (std::size_t i = 0; i < rough[from].size(); ++i)
                    smooth[i] += weight * rough[from][i];
            }
        });
        motion::unfold(tracking.fields[phase], slice, region);
    });
}

}  // namespace myofield::strain
