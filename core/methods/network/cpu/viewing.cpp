#include "core/methods/network/cpu/viewing.hpp"

#include "core/base/vectorised.hpp"
#include "core/compute/parallel.hpp"

namespace myofield::network::cpu {

Volume<float> shownIn(Views views, const Volume<float>& images, int threads) {
    auto shown = Volume<float>::unset(views.shown(images.extent()));
    forEachFrame(images.slices(), images.phases(), threads, [&](int slice, int phase) {
        for (int view = 0; view < views.count(); ++view) {
            for (int y = 0; y < images.rows(); ++y) {
                std::copy_n(&images(0, y, slice, phase), images.columns(),
                            &shown[views.rowStart(images.extent(), y, slice, phase, view)]);
            }
        }
    });
    return shown;
}

Volume<Shares> meanOver(Views views, const Volume<Shares>& seen, int threads) {
    auto mean = Volume<Shares>::unset(
        {seen.columns(), seen.rows(), seen.slices(), seen.phases() / views.count()});
    forEachFrame(mean.slices(), mean.phases(), threads, [&](int slice, int phase) {
        std::vector<std::uint16_t> sums(sizeof(Shares) * mean.columns());
        vectorised([&, views] {
            for (int y = 0; y < mean.rows(); ++y) {
                std::ranges::fill(sums, 0);
                for (int view = 0; view < views.count(); ++view) {
                    const auto* bytes = reinterpret_cast<const std::uint8_t*>(
                        &seen[views.rowStart(mean.extent(), y, slice, phase, view)]);
                    std::transform(sums.begin(), sums.end(), bytes, sums.begin(), std::plus());
                }
                std::ranges::transform(sums,
                                       reinterpret_cast<std::uint8_t*>(&mean(0, y, slice, phase)),
                                       [views](std::uint16_t sum) { return views.mean(sum); });
            }
        });
    });
    return mean;
}

}  // namespace myofield::network::cpu
