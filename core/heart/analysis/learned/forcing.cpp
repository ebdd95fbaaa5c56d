#include "core/heart/analysis/learned/forcing.hpp"

#include <algorithm>
#include <numbers>

#include "core/base/masks.hpp"
#include "core/heart/analysis/learned/probabilities.hpp"
#include "core/heart/analysis/parts.hpp"

namespace myofield::analysis {
namespace {

/// A lead of 1 in probability counts as lying this many of the stack's pixels inside a border.
constexpr float leadPixels = 2;
/// Where a valve cuts a frame, the wall goes on for this many of the window's pixels.
constexpr double cutWallPixels = 1.5;

/// How much likelier each pixel is to lie within a layer than outside it, as a depth in mm.
Image<float> depthIn(Label layer, Region region, const Window& window,
                     ImageView<const network::Shares> shares) {
    const auto leadMm =
        static_cast<float>(leadPixels * std::max(window.spacing.x, window.spacing.y));
    const auto depths = [&](auto lead) {
        return mapProbabilities(region, window, shares,
                                [=](const Probabilities& p) { return leadMm * lead(p); });
    };
    const auto larger = [](float a, float b) { return a > b ? a : b; };
    if (layer == LvCavity) {
        return depths([=](const Probabilities& p) {
            return p[LvCavity] - larger(p[Background], larger(p[RvCavity], p[LvMyocardium]));
        });
    }
    if (layer == LvMyocardium) {
        return depths([=](const Probabilities& p) {
            return p[LvMyocardium] + p[LvCavity] - larger(p[Background], p[RvCavity]);
        });
    }
    // The RV reaches a little under the wall that will cover it, so that no gap opens between them.
    return depths([](const Probabilities& p) {
        return p[RvCavity] - p[Background] - 0.25F * (p[LvMyocardium] + p[LvCavity]);
    });
}

/// The column of the window to the right of which lies the kept share of a cavity. The valves
/// cross a slice at a slant: the LV's atrium and outflow tract come in from the septum's side, and
/// the RV's atrium from the free wall's.
double valveColumn(MaskView cavity, double kept) {
    double wanted = kept * static_cast<double>(countInside(cavity.values()));
    for (int x = cavity.columns - 1; x >= 0; --x) {
        double count = 0;
        for (int y = 0; y < cavity.rows; ++y) count += cavity(x, y) != 0;
        if (count > wanted) return x + 0.5 - wanted / count;
        wanted -= count;
    }
    return -HUGE_VAL;
}

Layer layerOf(const Proposal& proposal, FrameIndex at, Label label, const Extent& stack) {
    const Window& window = proposal.window();
    const PredictedFrame frame = proposal.frame(at);
    const Label cavity = infoOf(infoOf(label).structure).cavity;
    const double kept = proposal.of(infoOf(label).structure, at).kept;
    if (kept == 0) return {};
    const Part covered = pixelsOfLabels(frame.labels.values(), window.columns, label, cavity);
    if (covered.size == 0) return {};
    const LinearMap toStack([&](ImagePoint point) { return window.toStack(point); });
    Contour ends = covered.runEnds(window.columns);
    for (ImagePoint& end : ends) end = toStack(end.x, end.y);
    const Region region = phasefield::regionAround(ends, stack.columns, stack.rows);

    Image<float> depth = depthIn(label, region, window, frame.shares);
    if (kept < 1) {
        const double cut = valveColumn(maskOfLabel(frame.labels, cavity), kept) -
                           (label == LvMyocardium ? cutWallPixels : 0);
        const LinearMap toWindow([&](ImagePoint point) { return window.fromStack(point); });
        for (int y = 0; y < region.rows; ++y) {
            for (int x = 0; x < region.columns; ++x) {
                const double pastCutMm =
                    (toWindow(region.x + x, region.y + y).x - cut) * window.pixelMm;
                depth(x, y) = std::min(depth(x, y), static_cast<float>(pastCutMm));
            }
        }
    }
    const auto radiusMm =
        static_cast<float>(std::sqrt(covered.size / std::numbers::pi) * window.pixelMm);
    return {region, phasefield::driveToDepth(std::move(depth), radiusMm, window.spacing),
            SliceHints(), window.spacing};
}

}  // namespace

Layers layersOf(const Proposal& proposal, FrameIndex at, const Extent& stack) {
    Layers all;
    for (std::size_t i = 0; i < layers.size(); ++i)
        all[i] = layerOf(proposal, at, layers[i], stack);
    return all;
}

}  // namespace myofield::analysis
