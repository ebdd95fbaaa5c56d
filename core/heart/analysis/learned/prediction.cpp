#include "core/heart/analysis/learned/prediction.hpp"

#include "core/base/vectorised.hpp"

namespace myofield::analysis {

void PredictedFrame::relabel() const {
    vectorised([&] {
        std::transform(shares.begin(), shares.end(), labels.data, [](const network::Shares& one) {
            // Each key holds a share above its label, turned so that the lowest label wins a tie.
            const std::uint32_t word = network::packed(one);
            const auto key = [word](unsigned label) {
                return (word >> 8 * label & 255U) << 2U | (3 - label);
            };
            return static_cast<std::uint8_t>(
                ~std::max(std::max(key(0), key(1)), std::max(key(2), key(3))) & 3U);
        });
    });
}

}  // namespace myofield::analysis
