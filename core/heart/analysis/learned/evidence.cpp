#include "core/heart/analysis/learned/evidence.hpp"

#include "core/heart/analysis/learned/viewer.hpp"

namespace myofield::analysis {

Evidence weigh(ImageView<const network::Shares> frame, Structure structure, const Window& window) {
    const Label cavity = infoOf(structure).cavity;
    const std::vector<std::uint8_t> values = likeliestLabels(frame.values());
    const MaskView labels{values.data(), frame.columns, frame.rows};
    Evidence evidence;
    double pixels = 0;
    double border = 0;
    double weights = 0;
    for (int y = 0; y < frame.rows; ++y) {
        for (int x = 0; x < frame.columns; ++x) {
            if (frame(x, y)[cavity] == 0) continue;
            const double probability = frame(x, y)[cavity] / 255.0;
            evidence.unsureMm2 += probability * (1 - probability) * window.pixelMm2();
            if (labels(x, y) != cavity) continue;
            ++pixels;
            // A border is always soft, and would make every small cavity seem unsure.
            const bool deep =
                labels.clamped(x - 2, y) == cavity && labels.clamped(x + 2, y) == cavity &&
                labels.clamped(x, y - 2) == cavity && labels.clamped(x, y + 2) == cavity;
            const double weight = deep ? 1 : 0.01;
            evidence.confidence += weight * probability;
            weights += weight;
            evidence.centre = {evidence.centre.x + x, evidence.centre.y + y};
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
