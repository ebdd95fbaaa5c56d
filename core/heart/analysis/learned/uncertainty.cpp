#include "core/heart/analysis/learned/uncertainty.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/heart/analysis/heart.hpp"
#include "core/heart/analysis/learned/ends.hpp"

namespace myofield::analysis {
namespace {

// These turn the network's evidence into standard deviations. They were fitted by
// cross-validation, as docs/methods/analysis.md describes.
/// Of a frame's area, for each unit of the sum of p (1 - p): in the LV, and in the RV.
constexpr std::array perUnsure{1.25, 1.05};
// The chance that a reader would decide otherwise about a whole slice at the base.
constexpr double firstCountedChance = 0.005;  // even where the network is sure
constexpr double lastUncountedChance = 0.05;

/// Each ventricle's few largest doubts are flagged, and so is every large one. In EF points.
constexpr int alwaysFlagged = 3;
constexpr double slightestFlag = 0.4;
constexpr double largeDoubt = 2;
/// The share by which an area must differ from the mean of the phases on either side.
constexpr double suddenChange = 0.35;

struct Assessed {
    Doubt doubt;
    const char* reason;  ///< to give if it is flagged, with {} for the ventricle
    bool gross = false;  ///< flagged in any phase
};

class Assessor {
public:
    Assessor(const Proposal& proposal, const Geometry& geometry, Structure structure)
        : proposal_(proposal), geometry_(geometry), structure_(structure) {}

    double volumeMl(int phase) const {
        double sum = 0;
        for (int slice = 0; slice < proposal_.slices(); ++slice)
            sum += millilitres(proposal_.of(structure_, {slice, phase}).keptMm2(), slice);
        return sum;
    }

    Assessed assess(int depth, int phase) const {
        const FrameIndex at{proposal_.slice(depth), phase};
        const Evidence& own = proposal_.of(structure_, at);
        const int base = baseDepth(proposal_, structure_, phase);
        const double kept = own.keptMm2();
        const double towardsBase = keptAt(depth - 1, phase);
        const double towardsApex = keptAt(depth + 1, phase);

        Assessed one{{structure_, at}, "the border is unclear"};
        double wholeMm2 = 0;
        if (depth == base) {
            // Where the network doubts a slice, it often draws only part of the cavity.
            const double fullMm2 = own.kept < 1 ? std::max(own.areaMm2, towardsApex) : own.areaMm2;
            const double share = kept / fullMm2;
            const double chance =
                firstCountedChance + (1 - own.confidence) / 2 + share * (1 - share);
            wholeMm2 = fullMm2 * std::sqrt(std::min(chance, 0.25));
            one.reason = "the valve may lie in this slice";
        } else if (depth == base - 1) {
            wholeMm2 = std::max(own.areaMm2, towardsApex) * std::sqrt(lastUncountedChance);
            one.reason = "the {} may reach into this slice";
        } else if (kept == 0 && towardsBase > 0 && towardsApex > 0) {
            wholeMm2 = (towardsBase + towardsApex) / 2;
            one.reason = "no {} between two slices that have one";
            one.gross = true;
        } else if (kept == 0) {
            wholeMm2 = 0.1 * towardsBase;
            one.reason = "the {} may reach into this slice";
        } else if (changesSuddenly(depth, phase)) {
            one.reason = "the area jumps between phases";
            one.gross = true;
        }
        const bool far = kept == 0 && towardsBase == 0 && towardsApex == 0;
        const double borderMm2 =
            far ? 0 : perUnsure.at(static_cast<std::size_t>(structure_)) * own.unsureMm2;
        one.doubt.spreadMl =
            static_cast<float>(millilitres(std::hypot(borderMm2, wholeMm2), at.slice));
        return one;
    }

private:
    double millilitres(double areaMm2, int slice) const {
        return areaMm2 * geometry_.slabMm(slice) / 1000;
    }

    double keptAt(int depth, int phase) const {
        if (depth < 0 || depth >= proposal_.slices()) return 0;
        const int phases = proposal_.phases();
        return proposal_.of(structure_, {proposal_.slice(depth), (phase + phases) % phases})
            .keptMm2();
    }

    bool changesSuddenly(int depth, int phase) const {
        constexpr double smallMm2 = 300;
        const double earlier = keptAt(depth, phase - 1);
        const double later = keptAt(depth, phase + 1);
        const double own = keptAt(depth, phase);
        if (proposal_.phases() < 2 * leastCinePhases || earlier == 0 || later == 0) return false;
        const double beyond =
            std::max(own - std::max(earlier, later), std::min(earlier, later) - own);
        return beyond > suddenChange * std::max(own, smallMm2);
    }

    const Proposal& proposal_;
    const Geometry& geometry_;
    Structure structure_;
};

}  // namespace

std::vector<Doubt> doubtsAbout(const Proposal& proposal, const Request& request) {
    const std::set<StructureFrame> corrected(request.corrected.begin(), request.corrected.end());
    const Extremes extremes = extremesOf(proposal);
    std::vector<Doubt> doubts;
    for (const StructureInfo& info : structureTable) {
        const Assessor assessor(proposal, request.stack->geometry, info.structure);
        std::vector<Assessed> all;
        all.reserve(static_cast<std::size_t>(proposal.phases()) * proposal.slices());
        for (int phase = 0; phase < proposal.phases(); ++phase) {
            for (int depth = 0; depth < proposal.slices(); ++depth)
                all.push_back(assessor.assess(depth, phase));
        }
        const double edv = std::max(assessor.volumeMl(extremes.fullest), 1.0);
        const double esv = assessor.volumeMl(extremes.emptiest);
        const auto efPoints = [&](const Assessed& one) {
            const int phase = one.doubt.frame.phase;
            const double weight = phase == extremes.emptiest  ? 1
                                  : phase == extremes.fullest ? esv / edv
                                                              : 0;
            return 100 * weight * one.doubt.spreadMl / edv;
        };
        std::ranges::stable_sort(all, std::greater(), efPoints);
        // A corrected frame keeps its rank, so that finishing a review does not raise new flags.
        for (int rank = 0; rank < std::ssize(all); ++rank) {
            Assessed& one = all[rank];
            if (one.doubt.spreadMl == 0 || corrected.contains({info.structure, one.doubt.frame}))
                continue;
            if (one.gross || efPoints(one) > (rank < alwaysFlagged ? slightestFlag : largeDoubt))
                one.doubt.reasons = {fmt::format(fmt::runtime(one.reason), info.name)};
            doubts.push_back(std::move(one.doubt));
        }
    }
    std::ranges::stable_sort(doubts, {}, &Doubt::frame);
    return doubts;
}

}  // namespace myofield::analysis
