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

void PredictedFrame::average(const Volume<network::Shares>& seen, int slice, int firstStack,
                             std::span<const View> views) const {
    std::vector<std::uint16_t> sums(sizeof(network::Shares) * shares.columns);
    vectorised([&, each = 1 / static_cast<float>(views.size())] {
        for (int y = 0; y < shares.rows; ++y) {
            if (views.size() == 1) {
                std::copy_n(views[0].rowIn(seen, y, slice, firstStack), shares.columns,
                            shares.row(y));
                continue;
            }
            std::ranges::fill(sums, 0);
            for (int view = 0; view < std::ssize(views); ++view) {
                const auto* bytes = reinterpret_cast<const std::uint8_t*>(
                    views[view].rowIn(seen, y, slice, firstStack + view));
                std::transform(sums.begin(), sums.end(), bytes, sums.begin(), std::plus());
            }
            std::ranges::transform(
                sums, reinterpret_cast<std::uint8_t*>(shares.row(y)), [each](std::uint16_t sum) {
                    return static_cast<std::uint8_t>(static_cast<float>(sum) * each);
                });
        }
    });
    relabel();
}

}  // namespace myofield::analysis
