#include "core/methods/motion/solver/lattice_bands.hpp"

#include <algorithm>
#include <cmath>

namespace myofield::motion {
namespace {

/// Calls visit(sample, node, weight).
template <class Visit>
void forTaps(const std::vector<Taps>& taps, Visit visit) {
    for (int i = 0; i < std::ssize(taps); ++i) {
        for (int t = 0; t < taps[i].count; ++t) visit(i, taps[i].first + t, taps[i].weights[t]);
    }
}

}  // namespace

std::vector<Taps> tapsAlong(const Lattice& lattice, int axis, Samples samples, bool slope) {
    std::vector<Taps> taps(samples.count);
    for (int i = 0; i < samples.count; ++i) taps[i] = tapsAt(lattice, axis, samples.at(i), slope);
    return taps;
}

Band expansionBand(BandPool& pool, int nodes, const std::vector<Taps>& taps, double scale) {
    return pool.add(nodes, static_cast<int>(taps.size()), [&](auto emit) {
        forTaps(taps, [&](int sample, int node, float weight) {
            emit(sample, node, static_cast<float>(scale * weight));
        });
    });
}

Band gatherBand(BandPool& pool, int nodes, const std::vector<Taps>& taps) {
    return pool.add(static_cast<int>(taps.size()), nodes, [&](auto emit) {
        forTaps(taps, [&](int sample, int node, float weight) { emit(node, sample, weight); });
    });
}

Band productBand(BandPool& pool, int nodes, OffsetRange offsets, const std::vector<Taps>& ofNode,
                 const std::vector<Taps>& ofPartner) {
    const int width = offsets.width();
    return pool.add(static_cast<int>(ofNode.size()), nodes * width, [&](auto emit) {
        forTaps(ofNode, [&](int sample, int node, float weight) {
            const Taps& other = ofPartner[sample];
            const int end = std::min(other.first + other.count, node + offsets.highest + 1);
            for (int partner = std::max(other.first, node + offsets.lowest); partner < end;
                 ++partner) {
                emit(node * width + partner - node - offsets.lowest, sample,
                     weight * other.weights[partner - other.first]);
            }
        });
    });
}

Band subdivisionBand(BandPool& pool, int coarseNodes, int fineNodes) {
    return pool.add(coarseNodes, fineNodes, [&](auto emit) {
        constexpr std::array<float, 5> mask{0.125F, 0.5F, 0.75F, 0.5F, 0.125F};
        for (int node = 0; node < coarseNodes; ++node) {
            // Node 1 of either lattice lies on the first pixel.
            for (int tap = 0; tap < 5; ++tap) {
                const int fine = 2 * node - 3 + tap;
                if (fine >= 0 && fine < fineNodes) emit(fine, node, mask[tap]);
            }
        }
    });
}

Band blurBand(BandPool& pool, int pixels, Samples samples, double sigma) {
    sigma = std::max(sigma, 0.1);
    const double reach = std::max(3 * sigma, 0.5);
    const auto first = static_cast<int>(std::ceil(samples.first - reach));
    std::vector<float> weights(static_cast<int>(samples.first + reach) - first + 1);
    float total = 0;
    for (int tap = 0; tap < std::ssize(weights); ++tap) {
        const double distance = (first + tap - samples.first) / sigma;
        total += weights[tap] = static_cast<float>(std::exp(-distance * distance / 2));
    }
    for (float& weight : weights) weight /= total;
    return pool.add(pixels, samples.count, [&](auto emit) {
        for (int i = 0; i < samples.count; ++i) {
            const int start = first + i * static_cast<int>(samples.step);
            for (int tap = 0; tap < std::ssize(weights); ++tap)
                emit(i, std::clamp(start + tap, 0, pixels - 1), weights[tap]);
        }
    });
}

}  // namespace myofield::motion
