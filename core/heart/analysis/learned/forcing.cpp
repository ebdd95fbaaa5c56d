#include "core/heart/analysis/learned/forcing.hpp"

#include <algorithm>
#include <numbers>

#include "core/base/masks.hpp"
#include "core/base/vectorised.hpp"
#include "core/heart/analysis/parts.hpp"

namespace myofield::analysis {
namespace {

using Probabilities = std::array<float, network::classes>;

/// A lead of 1 in probability counts as lying this many of the stack's pixels inside a border.
constexpr float leadPixels = 2;
/// Where a valve cuts a frame, the wall goes on for this many of the window's pixels.
constexpr double cutWallPixels = 1.5;

/// How much likelier it is that a pixel lies within a layer than outside it, from -1 to 1.
float leadOf(const Probabilities& p, Label layer) {
    const float left = p[LvMyocardium] + p[LvCavity];
    if (layer == LvCavity)
        return p[LvCavity] - std::max({p[Background], p[RvCavity], p[LvMyocardium]});
    if (layer == LvMyocardium) return left - std::max(p[Background], p[RvCavity]);
    // The RV reaches a little under the wall that will cover it, so that no gap opens between them.
    return p[RvCavity] - p[Background] - 0.25F * left;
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

Layer layerOf(const Proposal& proposal, FrameIndex at, MaskView likeliest, Label label,
              const Extent& stack) {
    const Window& window = proposal.window();
    const Structure structure = infoOf(label).structure;
    const double kept = proposal.of(structure, at).kept;
    if (kept == 0) return {};
    Contour covered;
    double pixels = 0;
    const LinearMap toStack([&](ImagePoint point) { return window.toStack(point); });
    for (const Part& part : partsOfLabels(likeliest.values(), {likeliest.columns, likeliest.rows},
                                          label, infoOf(structure).cavity)) {
        pixels += part.size;
        for (const ImagePoint end : part.runEnds(likeliest.columns))
            covered.push_back(toStack(end.x, end.y));
    }
    if (covered.empty()) return {};
    const Region region = phasefield::regionAround(covered, stack.columns, stack.rows);
    double cut = -HUGE_VAL;
    if (kept < 1) {
        cut = valveColumn(maskOfLabel(likeliest, infoOf(structure).cavity), kept);
        cut -= label == LvMyocardium ? cutWallPixels : 0;
    }

    const LinearMap toWindow([&](ImagePoint point) { return window.fromStack(point); });
    const auto leadMm =
        static_cast<float>(leadPixels * std::max(window.spacing.x, window.spacing.y));
    Image<float> depth(region.columns, region.rows);
    vectorised([&, shares = proposal.shares(at)] {
        for (int y = 0; y < region.rows; ++y) {
            for (int x = 0; x < region.columns; ++x) {
                const ImagePoint point = toWindow(region.x + x, region.y + y);
                const double own = leadMm * leadOf(probabilitiesAt(shares, point), label);
                depth(x, y) = static_cast<float>(std::min(own, (point.x - cut) * window.pixelMm));
            }
        }
    });
    const auto radiusMm = static_cast<float>(std::sqrt(pixels / std::numbers::pi) * window.pixelMm);
    return {region, phasefield::driveToDepth(std::move(depth), radiusMm, window.spacing),
            SliceHints(), window.spacing};
}

}  // namespace

Layers layersOf(const Proposal& proposal, FrameIndex at, const Extent& stack) {
    const ImageView<const network::Shares> shares = proposal.shares(at);
    const std::vector<std::uint8_t> likeliest = likeliestLabels(shares.values());
    Layers all;
    for (std::size_t i = 0; i < layers.size(); ++i) {
        all[i] = layerOf(proposal, at, {likeliest.data(), shares.columns, shares.rows}, layers[i],
                         stack);
    }
    return all;
}

}  // namespace myofield::analysis
