#include "core/heart/strain/wall_motion.hpp"

#include "core/base/masks.hpp"
#include "core/base/vectorised.hpp"
#include "core/compute/parallel.hpp"
#include "core/methods/motion/corrections.hpp"

namespace myofield::strain {
namespace {

/// The same points of tissue in any phase's ring.
std::vector<motion::Landmark> landmarksOf(const Ring& ring, const Cycle& shares, Spacing spacing) {
    // The borders count most, since they alone decide how much the wall thickens.
    constexpr std::array weights{1.0, 0.5, 0.5, 1.0};
    const std::array radii{ring.inner, ring.radiiAt(1.0F / 3), ring.radiiAt(2.0F / 3), ring.outer};
    // Blood is not followed. A light hold on it only keeps the field there tidy.
    constexpr double bloodWeight = 0.03;
    const Directions directions = ring.directions(spacing);
    std::vector<motion::Landmark> landmarks;
    landmarks.reserve(rayCount * (radii.size() + 1));
    for (int ray = 0; ray < rayCount; ++ray) {
        if (shares[ray] == 0) continue;
        for (std::size_t i = 0; i < radii.size(); ++i)
            landmarks.push_back({ring.pointAt(directions, ray, radii[i][ray]), weights[i]});
        landmarks.push_back(
            {ring.pointAt(directions, ray, ring.inner[ray] * (ray % 3 + 0.5) / 4), bloodWeight});
    }
    return landmarks;
}

void markTracked(const Ring& ring, const Cycle& shares, MaskView wall, Spacing spacing,
                 ImageView<float> tracked) {
    Cycle byAngle;
    byAngle.fill(NAN);
    for (int ray = 0; ray < rayCount; ++ray) {
        const long place = std::lround(ring.angle[ray] / radiansPerRay);
        byAngle[(place % rayCount + rayCount) % rayCount] = shares[ray];
    }
    bridgeGaps(byAngle);
    const Region region = regionOfLabel(wall, LvMyocardium);
    for (int y = region.y; y < region.y + region.rows; ++y) {
        for (int x = region.x; x < region.x + region.columns; ++x) {
            if (wall(x, y) != LvMyocardium) continue;
            const double angle =
                std::atan2((y - ring.centre.y) * spacing.y, (x - ring.centre.x) * spacing.x);
            tracked(x, y) = Between(static_cast<float>(angle) / radiansPerRay).in(byAngle);
        }
    }
}

std::vector<float> smoothed(const motion::Tracking& tracking, int slice, int phase,
                            const LowPass& filter) {
    std::vector<float> smooth(tracking.fields[phase].parts[slice].size());
    if (smooth.empty()) return smooth;
    vectorised([&] {
        for (int from = 0; from < std::ssize(tracking.fields); ++from) {
            const std::vector<float>& rough = tracking.fields[from].parts[slice];
            const float weight = filter.weight(from, phase);
            for (std::size_t i = 0; i < rough.size(); ++i) smooth[i] += weight * rough[i];
        }
    });
    return smooth;
}

}  // namespace

void RingHolds::add(std::vector<SliceRings> slices, const motion::Lattice& lattice, Crew& crew) {
    const std::size_t first = holds_.size();
    holds_.resize(first + slices.size());
    crew.forEach(static_cast<int>(slices.size()), [&](int i) {
        Hold& hold = holds_[first + i];
        hold.slice = std::move(slices[i]);
        hold.shares = trackedShares(hold.slice.rings);
        hold.fit = {lattice,
                    landmarksOf(hold.slice.rings[reference_], hold.shares, lattice.spacing)};
    });
}

Volume<float> RingHolds::apply(Region region, motion::Tracking& tracking, int threads) const {
    if (holds_.empty()) return {};
    const motion::Lattice& lattice = tracking.fields[0].lattice;
    const motion::Unfolder unfolder(lattice, region);
    auto tracked = Volume<float>::unset(wall_.extent());
    parallelFor(tracked.slices(), threads,
                [&](int slice) { std::ranges::fill(tracked.frame(slice), 0.0F); });
    const auto holdFrame = [&](int i, int phase) {
        const auto& [own, shares, fit] = holds_[i];
        const Ring& ring = own.rings[phase];
        if (phase == reference_)
            return markTracked(ring, shares, wall_.frame(own.slice), lattice.spacing,
                               tracked.frame(own.slice));
        const auto destinations = landmarksOf(ring, shares, lattice.spacing);
        if (destinations.empty()) return;
        const motion::LandmarkFit::Pulls pulls = fit.pullsTowards(destinations);
        // Undoing a fold beside the wall moves the wall too, so the two take turns.
        constexpr int mostTurns = 8;
        std::vector<float>& part = tracking.fields[phase].parts[own.slice];
        for (int turn = 0; turn < mostTurns; ++turn) {
            fit.apply(pulls, part);
            if (!unfolder.unfold(part)) break;
        }
    };
    forEachFrame(holds_.size(), static_cast<int>(tracking.fields.size()), threads, holdFrame);
    return tracked;
}

void smoothAndUnfold(motion::Tracking& tracking, std::span<const int> slices, Region region,
                     int threads) {
    // Five or six harmonics of the heart rate hold a ventricle's volume curve.
    constexpr double halvedHarmonic = 7;
    const auto phases = static_cast<int>(tracking.fields.size());
    const LowPass filter(phases, halvedHarmonic);
    const motion::Unfolder unfolder(tracking.fields[0].lattice, region);
    Image<std::vector<float>> parts(static_cast<int>(slices.size()), phases);
    forEachFrame(slices.size(), phases, threads, [&](int i, int phase) {
        parts(i, phase) = smoothed(tracking, slices[i], phase, filter);
        if (!parts(i, phase).empty()) unfolder.unfold(parts(i, phase));
    });
    forEachFrame(slices.size(), phases, threads, [&](int i, int phase) {
        tracking.fields[phase].parts[slices[i]] = std::move(parts(i, phase));
    });
}

}  // namespace myofield::strain
