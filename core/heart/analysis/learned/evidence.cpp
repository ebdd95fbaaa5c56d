#include "core/heart/analysis/learned/evidence.hpp"

#include "core/base/masks.hpp"
#include "core/base/vectorised.hpp"
#include "core/heart/analysis/learned/viewer.hpp"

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

}  // namespace

Evidence weigh(ImageView<const network::Shares> frame, Structure structure, const Window& window) {
    const Label cavity = infoOf(structure).cavity;
    const std::vector<std::uint8_t> values = likeliestLabels(frame.values());
    const MaskView labels{values.data(), frame.columns, frame.rows};
    Evidence evidence;
    double pixels = 0;
    double border = 0;
    double weights = 0;
    evidence.unsureMm2 = unsurePixels(frame, cavity) * window.pixelMm2();
    const Region region = boundingRegion(maskOfLabel(labels, cavity));
    for (int y = region.y; y < region.y + region.rows; ++y) {
        for (int x = region.x; x < region.x + region.columns; ++x) {
            if (labels(x, y) != cavity) continue;
            const double probability = frame(x, y)[cavity] * (1 / 255.0);
            ++pixels;
            // A border is always soft, and would make every small cavity seem unsure.
            const bool deep =
                labels.clamped(x - 2, y) == cavity && labels.clamped(x + 2, y) == cavity &&
                labels.clamped(x, y - 2) == cavity && labels.clamped(x, y + 2) == cavity;
            const double weight = deep ? 1 : 0.01;
            evidence.confidence += weight * probability;
            weights += weight;
            evidence.centre = {evidence.centre.x + x, evidence.centre.y + y};
            if (deep) continue;
            for (const std::uint8_t next : {labels.clamped(x - 1, y), labels.clamped(x + 1, y),
                                            labels.clamped(x, y - 1), labels.clamped(x, y + 1)}) {
                border += next != cavity;
                evidence.walled += next == LvMyocardium;
            }
        }
    }
    if (pixels == 0) return evidence;
    evidence.areaMm2 = pixels * window.pixelMm2();
    evidence.confidence /= weights;
    evidence.walled /= std::max(border, 1.0);
    evidence.centre = {evidence.centre.x / pixels, evidence.centre.y / pixels};
    return evidence;
}

bool isClearVentricle(const Evidence& evidence) {
    return evidence.areaMm2 > 80 && evidence.confidence > 0.9 && evidence.walled > 0.75;
}

}  // namespace myofield::analysis
