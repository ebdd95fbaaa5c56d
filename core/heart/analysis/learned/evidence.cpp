#include "core/heart/analysis/learned/evidence.hpp"

#include "core/base/masks.hpp"
#include "core/base/vectorised.hpp"

namespace myofield::analysis {
namespace {

/// The sum of p (1 - p).
double unsurePixels(ImageView<const network::Shares> frame, Label label) {
    double sum = 0;
    vectorised([&] {
        const unsigned shift = 8U * label;
        for (int y = 0; y < frame.rows; ++y) {
            const network::Shares* row = frame.row(y);
            unsigned ofRow = 0;
            for (int x = 0, columns = frame.columns; x < columns; ++x) {
                const unsigned share = network::packed(row[x]) >> shift & 255U;
                ofRow += share * (255 - share);
            }
            sum += ofRow;
        }
    });
    return sum / (255 * 255);
}

/// Sums over the pixels of a cavity. Shares run to 255.
struct CavitySums {
    int pixels = 0;
    int shares = 0;
    int deepPixels = 0;  ///< two pixels or more from its border
    int deepShares = 0;
    int border = 0;  ///< the sides of the other pixels that face outwards
    int walled = 0;  ///< those that face myocardium
};

CavitySums sumsOfCavity(PredictedFrame frame, std::uint8_t cavity, Region region) {
    // With a margin around them, the rows can be walked as one.
    constexpr int margin = 2;
    const int width = region.columns + 2 * margin;
    const Mask labels =
        crop(frame.labels, {region.x - margin, region.y - margin, width, region.rows + 2 * margin});
    Mask shares(width, labels.rows());
    for (int y = 0; y < region.rows; ++y) {
        const network::Shares* row = &frame.shares(region.x, region.y + y);
        std::transform(row, row + region.columns, &shares(margin, margin + y),
                       [cavity](const network::Shares& one) { return one[cavity]; });
    }
    CavitySums result;
    vectorised([&result, label = labels.data(), share = shares.data(), cavity, width,
                end = (margin + region.rows) * width] {
        CavitySums sums;
        for (std::ptrdiff_t i = std::ptrdiff_t{margin} * width, down = width; i < end; ++i) {
            const auto around = [&](std::ptrdiff_t reach, std::uint8_t wanted) -> std::uint8_t {
                return (label[i - reach] == wanted) + (label[i + reach] == wanted) +
                       (label[i - reach * down] == wanted) + (label[i + reach * down] == wanted);
            };
            // The likeliest label's share is never 0, except in the margin.
            const std::uint8_t own = (label[i] == cavity ? 255 : 0) & (share[i] != 0 ? 255 : 0);
            const std::uint8_t deep = own & (around(2, cavity) == 4 ? 255 : 0);
            const std::uint8_t shallow = own ^ deep;
            sums.pixels += own & 1;
            sums.shares += own & share[i];
            sums.deepPixels += deep & 1;
            sums.deepShares += deep & share[i];
            sums.border += shallow & (4 - around(1, cavity));
            sums.walled += shallow & around(1, LvMyocardium);
        }
        result = sums;
    });
    return result;
}

}  // namespace

Evidence weigh(PredictedFrame frame, Structure structure, const Window& window) {
    const Label cavity = infoOf(structure).cavity;
    Evidence evidence;
    evidence.unsureMm2 = unsurePixels(frame.shares, cavity) * window.pixelMm2();
    const std::optional<ImagePoint> centre = centroidOfLabel(frame.labels, cavity);
    if (!centre) return evidence;
    const CavitySums sums = sumsOfCavity(frame, cavity, regionOfLabel(frame.labels, cavity));
    // A border is always soft, and would make every small cavity seem unsure.
    const auto weighted = [](int deep, int all) { return deep + 0.01 * (all - deep); };
    evidence.areaMm2 = sums.pixels * window.pixelMm2();
    evidence.confidence =
        weighted(sums.deepShares, sums.shares) / (255 * weighted(sums.deepPixels, sums.pixels));
    evidence.walled = 1.0 * sums.walled / std::max(sums.border, 1);
    evidence.centre = *centre;
    return evidence;
}

bool isClearVentricle(const Evidence& evidence) {
    return evidence.areaMm2 > 80 && evidence.confidence > 0.9 && evidence.walled > 0.75;
}

}  // namespace myofield::analysis
