#include "core/heart/analysis/learned/cleaning.hpp"

#include <algorithm>

#include "core/compute/parallel.hpp"
#include "core/heart/analysis/parts.hpp"

namespace myofield::analysis {
namespace {

using network::Shares;

constexpr double reachMm = 50;
/// A spoilt slice can cut a heart in two. A piece this large, on the same axis, belongs to it.
constexpr double leastPieceShare = 0.1;
constexpr double sameAxisMm = 25;
/// At the base the RV's inflow and outflow are separate pools.
constexpr double leastPoolShare = 0.25;
constexpr double widestRvTurn = 1.4;  // radians about the LV, from where most of the RV lies
constexpr int touchPixels = 3;

struct Piece {
    double cavity = 0;  ///< the sum of the LV cavity's probabilities
    ImagePoint centre;
};

Piece pieceOf(const Part& part, std::span<const Shares> shares, const Window& window) {
    Piece piece;
    for (const PixelRun run : part.runs) {
        const int row = run.begin / window.columns;
        int weights = 0;
        int moment = 0;
        for (int i = run.begin; i < run.end; ++i) {
            weights += shares[i][LvCavity];
            moment += shares[i][LvCavity] * (i - row * window.columns);
        }
        piece.cavity += weights;
        piece.centre.x += moment;
        piece.centre.y += weights * (row % window.rows);
    }
    const double total = std::max(piece.cavity, 1.0);
    piece.centre = {piece.centre.x / total, piece.centre.y / total};
    return piece;
}

ImagePoint centreOf(const Part& part, int columns) {
    ImagePoint sum;
    for (const PixelRun run : part.runs) {
        const auto [y, x] = std::div(run.begin, columns);
        const double length = run.end - run.begin;
        sum = {sum.x + length * (x + (length - 1) / 2), sum.y + length * y};
    }
    return {sum.x / part.size, sum.y / part.size};
}

/// The RV lies against the LV's wall, and on the same side in every slice. The stomach does not.
bool canBeRv(const Part& pool, const Part& cavity, MaskView labels, const Window& window) {
    const ImagePoint from = centreOf(cavity, labels.columns);
    const ImagePoint to = centreOf(pool, labels.columns);
    const double turn = std::abs(std::atan2(to.y - from.y, from.x - to.x));
    if (window.rvOnLeft && turn > widestRvTurn) return false;
    return pool.anyPixel([&](int i) {
        const auto [y, x] = std::div(i, labels.columns);
        return std::max({labels.clamped(x - touchPixels, y), labels.clamped(x + touchPixels, y),
                         labels.clamped(x, y - touchPixels), labels.clamped(x, y + touchPixels)}) >=
               LvMyocardium;
    });
}

/// Leaves a frame one LV with one cavity, and an RV without crumbs.
void cleanFrame(PredictedFrame predicted, const Window& window) {
    const MaskView frame = predicted.labels;
    const Extent extent{frame.columns, frame.rows};
    const std::span<const std::uint8_t> labels = frame.values();
    const auto turn = [&](const Part& part, Label label) {
        part.forEachPixel([&](int i) { predicted.set(i, label); });
    };
    const std::vector<Part> cavities = partsOfLabels(labels, extent, LvCavity, LvCavity);
    for (std::size_t i = 1; i < cavities.size(); ++i) turn(cavities[i], LvMyocardium);
    const std::vector<Part> lefts = partsOfLabels(labels, extent, LvMyocardium, LvCavity);
    for (const Part& part : lefts) {
        const bool main = cavities.empty()
                              ? &part == lefts.data()
                              : part.anyPixel([&](int i) { return i == cavities[0].first(); });
        if (!main) turn(part, Background);
    }
    // A papillary muscle within the cavity counts as cavity.
    if (!cavities.empty()) {
        for (const Part& part : partsOfLabels(labels, extent, Background, LvMyocardium)) {
            if (part.size < cavities[0].size && part.first() >= frame.columns) turn(part, LvCavity);
        }
    }
    std::vector<Part> pools = partsOfLabels(labels, extent, RvCavity, RvCavity);
    std::erase_if(pools, [&](const Part& pool) {
        if (cavities.empty() || canBeRv(pool, cavities[0], frame, window)) return false;
        turn(pool, Background);
        return true;
    });
    for (const Part& pool : pools) {
        if (pool.size < leastPoolShare * pools[0].size) turn(pool, Background);
    }
}

void dropOtherPieces(Prediction& seen, int phase, const Window& window,
                     std::optional<ImagePoint> near) {
    const Extent extent = seen.shares.extent().onePhase();
    const std::span<Shares> own(seen.shares.frame(0, phase).data, extent.size());
    const std::vector<Part> parts = partsOfLabels({seen.labels.frame(0, phase).data, extent.size()},
                                                  extent, RvCavity, LvCavity);
    if (parts.size() < 2) return;
    std::vector<Piece> pieces(parts.size());
    std::ranges::transform(parts, pieces.begin(),
                           [&](const Part& part) { return pieceOf(part, own, window); });
    const auto apartMm = [&](ImagePoint a, ImagePoint b) {
        return std::hypot(a.x - b.x, a.y - b.y) * window.pixelMm;
    };
    const auto best = std::ranges::max_element(pieces, {}, [&](const Piece& piece) {
        const double off = near ? apartMm(piece.centre, *near) / reachMm : 0;
        return piece.cavity * std::exp(-off * off);
    });
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const bool belongs = pieces[i].cavity > leastPieceShare * best->cavity &&
                             apartMm(pieces[i].centre, best->centre) < sameAxisMm;
        if (belongs || &pieces[i] == &*best) continue;
        parts[i].forEachPixel([&](int index) { seen.frame(0, phase).set(index, Background); });
    }
}

}  // namespace

void keepOneHeart(Prediction& seen, const Window& window, std::optional<ImagePoint> near,
                  int threads) {
    const Extent extent = seen.shares.extent();
    parallelFor(extent.phases, threads,
                [&](int phase) { dropOtherPieces(seen, phase, window, near); });
    forEachFrame(extent.slices, extent.phases, threads,
                 [&](int slice, int phase) { cleanFrame(seen.frame(slice, phase), window); });
}

}  // namespace myofield::analysis
