#include "core/motion/solver/lattice_bands.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace myofield::motion {
namespace {

std::vector<BandEntry> kernelEntries(const Lattice& lattice, int axis, Samples samples, bool slope,
                                     double scale) {
    std::vector<BandEntry> entries;
    for (int i = 0; i < samples.count; ++i) {
        const Taps taps = tapsAt(lattice, axis, samples.at(i), slope);
        for (int t = 0; t < taps.count; ++t) {
            entries.push_back({i, taps.first + t, static_cast<float>(scale * taps.weights[t])});
        }
    }
    return entries;
}

}  // namespace

Band expansionBand(BandPool& pool, const Lattice& lattice, int axis, Samples samples, bool slope,
                   double scale) {
    return pool.add(lattice.axes[axis].nodes, samples.count,
                    kernelEntries(lattice, axis, samples, slope, scale));
}

Band gatherBand(BandPool& pool, const Lattice& lattice, int axis, Samples samples, bool slope) {
    std::vector<BandEntry> entries = kernelEntries(lattice, axis, samples, slope, 1);
    for (BandEntry& entry : entries) std::swap(entry.input, entry.output);
    return pool.add(samples.count, lattice.axes[axis].nodes, entries);
}

Band productBand(BandPool& pool, const Lattice& lattice, int axis, Samples samples,
                 OffsetRange offsets, bool nodeSlope, bool partnerSlope) {
    std::vector<BandEntry> entries;
    for (int i = 0; i < samples.count; ++i) {
        const Taps own = tapsAt(lattice, axis, samples.at(i), nodeSlope);
        const Taps other = tapsAt(lattice, axis, samples.at(i), partnerSlope);
        for (int node = 0; node < own.count; ++node) {
            const int end = std::min(own.count, node + offsets.highest + 1);
            for (int partner = std::max(0, node + offsets.lowest); partner < end; ++partner) {
                entries.push_back(
                    {(own.first + node) * offsets.width() + partner - node - offsets.lowest, i,
                     own.weights[node] * other.weights[partner]});
            }
        }
    }
    return pool.add(samples.count, lattice.axes[axis].nodes * offsets.width(), entries);
}

Band subdivisionBand(BandPool& pool, int coarseNodes, int fineNodes) {
    constexpr std::array<float, 5> mask{0.125F, 0.5F, 0.75F, 0.5F, 0.125F};
    std::vector<BandEntry> entries;
    for (int node = 0; node < coarseNodes; ++node) {
        // Node 1 of either lattice lies on the first pixel.
        for (int tap = 0; tap < 5; ++tap) {
            const int fine = 2 * node - 3 + tap;
            if (fine >= 0 && fine < fineNodes) entries.push_back({fine, node, mask[tap]});
        }
    }
    return pool.add(coarseNodes, fineNodes, entries);
}

Band blurBand(BandPool& pool, int pixels, Samples samples, double sigma) {
    sigma = std::max(sigma, 0.1);
    std::vector<BandEntry> entries;
    for (int i = 0; i < samples.count; ++i) {
        const double centre = samples.at(i);
        const double reach = std::max(3 * sigma, 0.5);
        const std::size_t start = entries.size();
        float total = 0;
        for (auto x = static_cast<int>(std::ceil(centre - reach)); x <= centre + reach; ++x) {
            const double distance = (x - centre) / sigma;
            const auto weight = static_cast<float>(std::exp(-distance * distance / 2));
            entries.push_back({i, std::clamp(x, 0, pixels - 1), weight});
            total += weight;
        }
        for (std::size_t e = start; e < entries.size(); ++e) entries[e].weight /= total;
    }
    return pool.add(pixels, samples.count, entries);
}

}  // namespace myofield::motion
