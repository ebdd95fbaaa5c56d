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

/// `phases` run from ES through ED.
void mendSlice(Proposal& proposal, int slice, const std::vector<int>& phases) {
    std::vector<Mask> right(phases.size());
    std::ranges::transform(phases, right.begin(), [&](int phase) {
        return rvSharesOf(proposal.shares({slice, phase}));
    });
    // For each phase, the most that it or any later one gives the RV.
    std::vector<Mask> later = right;
    for (std::size_t k = phases.size() - 1; k > 0; --k) raiseTo(later[k - 1], later[k]);
    Mask earlier = right.front();
    for (std::size_t k = 1; k + 1 < phases.size(); ++k) {
        const Mask lack = lackOf(earlier, right[k], later[k + 1]);
        raiseTo(earlier, right[k]);
        const Region region = boundingRegion(lack);
        if (region.empty()) continue;
        Image<network::Shares> mended(proposal.shares({slice, phases[k]}));
        for (int y = region.y; y < region.y + region.rows; ++y) {
            for (int x = region.x; x < region.x + region.columns; ++x) {
                network::Shares& own = mended(x, y);
                const std::uint8_t taken = std::min(lack(x, y), own[Background]);
                own[RvCavity] += taken;
                own[Background] -= taken;
            }
        }
        proposal.replace({slice, phases[k]}, mended);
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
    parallelFor(proposal.slices(), threads, [&](int slice) {
        if (!beats[slice].empty()) mendSlice(proposal, slice, beats[slice]);
    });
    decideEnds(proposal);
}

}  // namespace myofield::analysis
