#include "core/heart/analysis/learned/lapses.hpp"

#include "core/base/masks.hpp"
#include "core/base/vectorised.hpp"
#include "core/compute/parallel.hpp"
#include "core/heart/analysis/heart.hpp"
#include "core/heart/analysis/learned/ends.hpp"

namespace myofield::analysis {
namespace {

/// Of a probability of 255. A border wavers by less than this from phase to phase, and would only
/// be pushed outwards.
constexpr int borderWaver = 64;
/// The window is mended in bands of this many rows.
constexpr int bandRows = network::sideMultiple;

Mask rvSharesOf(ImageView<const network::Shares> shares) {
    Mask right(shares.columns, shares.rows);
    vectorised([&] {
        std::transform(shares.begin(), shares.end(), right.data(),
                       [](network::Shares one) { return one[RvCavity]; });
    });
    return right;
}

/// Raises each value of `most` to that of `other`.
void raiseTo(Mask& most, const Mask& other) {
    std::transform(most.begin(), most.end(), other.begin(), most.begin(),
                   [](std::uint8_t a, std::uint8_t b) { return a > b ? a : b; });
}

/// What the RV has both earlier and later, but lacks now by more than a border wavers.
Mask lackOf(Mask earlier, const Mask& now, const Mask& later) {
    std::uint8_t* lack = earlier.data();
    const std::uint8_t* own = now.data();
    const std::uint8_t* after = later.data();
    for (std::size_t i = 0, size = now.size(); i < size; ++i) {
        const std::uint8_t both = lack[i] < after[i] ? lack[i] : after[i];
        const std::uint8_t missing = both > own[i] ? both - own[i] : 0;
        lack[i] = missing > borderWaver ? missing : 0;
    }
    return earlier;
}

/// `phases` run from ES through ED. Sets `mended` at each of them that changes.
void mendBand(const Proposal& proposal, int slice, int band, const std::vector<int>& phases,
              std::uint8_t* mended) {
    const auto bandIn = [&](int phase) -> PredictedFrame {
        const auto [shares, labels] = proposal.frame({slice, phase});
        return {{shares.row(band * bandRows), shares.columns, bandRows},
                {labels.row(band * bandRows), labels.columns, bandRows}};
    };
    std::vector<Mask> right(phases.size());
    std::ranges::transform(phases, right.begin(),
                           [&](int phase) { return rvSharesOf(bandIn(phase).shares); });
    // For each phase, the most that it or any later one gives the RV.
    std::vector<Mask> later = right;
    for (std::size_t k = phases.size() - 1; k > 0; --k) raiseTo(later[k - 1], later[k]);
    Mask earlier = right.front();
    for (std::size_t k = 1; k + 1 < phases.size(); ++k) {
        const Mask lack = lackOf(earlier, right[k], later[k + 1]);
        raiseTo(earlier, right[k]);
        if (countInside(lack) == 0) continue;
        const PredictedFrame own = bandIn(phases[k]);
        for (std::size_t i = 0; i < lack.size(); ++i) {
            if (lack[i] == 0) continue;
            network::Shares& shares = own.shares.data[i];
            const std::uint8_t taken = std::min(lack[i], shares[Background]);
            shares[RvCavity] += taken;
            shares[Background] -= taken;
        }
        own.relabel();
        mended[phases[k]] = 1;
    }
}

}  // namespace

void mendRvLapses(Proposal& proposal, int threads) {
    if (proposal.phases() < leastCinePhases) return;
    const int es = extremesOf(proposal).emptiest;
    std::vector<std::vector<int>> beats(proposal.slices());
    for (int step = 0; step < proposal.phases(); ++step) {
        const int phase = (es + step) % proposal.phases();
        // In a slice that the valve has reached, what the RV loses may be atrium.
        for (int depth = baseDepth(proposal, Structure::Rv, phase) + 1; depth < proposal.slices();
             ++depth)
            beats[proposal.slice(depth)].push_back(phase);
    }
    const int bands = proposal.window().rows / bandRows;
    LabelVolume mended({proposal.phases(), bands, proposal.slices()});
    forEachFrame(proposal.slices(), bands, threads, [&](int slice, int band) {
        if (!beats[slice].empty())
            mendBand(proposal, slice, band, beats[slice], &mended(0, band, slice));
    });
    forEachFrame(proposal.slices(), proposal.phases(), threads, [&](int slice, int phase) {
        for (int band = 0; band < bands; ++band) {
            if (mended(phase, band, slice) != 0) return proposal.weighFrame({slice, phase});
        }
    });
    decideEnds(proposal);
}

}  // namespace myofield::analysis
