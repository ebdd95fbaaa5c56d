#include "core/heart/analysis/learned/lapses.hpp"

#include "core/compute/parallel.hpp"
#include "core/heart/analysis/heart.hpp"
#include "core/heart/analysis/learned/ends.hpp"

namespace myofield::analysis {
namespace {

/// Of a probability of 255. A border wavers by less than this from phase to phase, and would only
/// be pushed outwards.
constexpr int borderWaver = 64;

/// `phases` run from ES through ED.
void mendSlice(Proposal& proposal, int slice, const std::vector<int>& phases) {
    // For each phase, the most that any later one gives the RV.
    std::vector<Mask> later(phases.size(), Mask(proposal.window().columns, proposal.window().rows));
    const auto raise = [&](Mask& most, int phase) {
        const auto shares = proposal.shares({slice, phase});
        for (std::size_t i = 0; i < most.size(); ++i)
            most[i] = std::max(most[i], shares.data[i][RvCavity]);
    };
    Mask earlier = later.front();
    for (std::size_t k = phases.size() - 1; k > 0; --k) raise(later[k - 1] = later[k], phases[k]);
    for (std::size_t k = 0; k < phases.size(); ++k) {
        Image<network::Shares> mended(proposal.shares({slice, phases[k]}));
        bool changed = false;
        for (std::size_t i = 0; i < mended.size(); ++i) {
            network::Shares& own = mended[i];
            const int lack = std::min(earlier[i], later[k][i]) - own[RvCavity];
            if (lack <= borderWaver) continue;
            const int taken = std::min<int>(lack, own[Background]);
            own[RvCavity] += taken;
            own[Background] -= taken;
            changed = true;
        }
        raise(earlier, phases[k]);
        if (changed) proposal.replace({slice, phases[k]}, mended);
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
