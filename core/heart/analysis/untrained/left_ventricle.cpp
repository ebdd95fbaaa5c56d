#include "core/heart/analysis/untrained/left_ventricle.hpp"

#include <cstdlib>

#include "core/compute/parallel.hpp"
#include "core/heart/analysis/untrained/left_search.hpp"

namespace myofield::analysis {
namespace {

using wall::Walls;

// Pulls are as in wall::Guide: from one phase to the next, and towards what the neighbours agree
// on.
constexpr float phaseInnerPull = 0.01F;
constexpr float phaseOuterPull = 0.06F;
constexpr float phaseThicknessPull = 0.01F;
constexpr float cinePull = 0.05F;
constexpr float agreedInnerPull = 0.04F;
constexpr float agreedOuterPull = 0.08F;
constexpr float agreedThicknessPull = 0.02F;
constexpr float agreedDrift = 0.7F;

constexpr float firstPhaseShare = 0.5F;
constexpr float cineSmoothing = 0.5F;

Walls blended(const Walls& from, const Walls& to, float share) {
    return {between(from.inner, to.inner, share), between(from.outer, to.outer, share), from.levels,
            from.shading};
}

/// What the slices on either side suggest; empty without any.
std::optional<Walls> fromSlices(const Heart& heart, FrameIndex at) {
    const int step = heart.towardsApex;
    const Walls* basal = wallsAt(heart, at.slice - step, at.phase);
    const Walls* apical = wallsAt(heart, at.slice + step, at.phase);
    if (basal != nullptr && apical != nullptr) {
        const float share = heart[{at.slice - step, at.phase}].corrected   ? 0.3F
                            : heart[{at.slice + step, at.phase}].corrected ? 0.7F
                                                                           : 0.5F;
        return blended(*basal, *apical, share);
    }
    if (basal != nullptr) {
        return narrowed(heart, *basal, wallsAt(heart, at.slice - 2 * step, at.phase));
    }
    return apical != nullptr ? std::optional(*apical) : std::nullopt;
}

/// What the phases on either side suggest.
std::optional<Walls> fromPhases(const Heart& heart, const Carrier& carrier,
                                const std::vector<TracedWalls>& traced, FrameIndex at) {
    std::optional<Walls> sum;
    float weights = 0;
    for (const int offset : {-2, -1, 1, 2}) {
        const FrameIndex from{at.slice, heart.wrapped(at.phase + offset)};
        const Walls* walls = wallsAt(heart, from.slice, from.phase);
        const bool usable = heart.cine() || (carrier.moves() && offset == 1);
        if (walls == nullptr || from == at || !usable) continue;
        const Walls carried = carrier.place(traced[heart.indexOf(from)], at);
        const float weight =
            (heart[from].corrected ? 4.0F : 1.0F) / static_cast<float>(std::abs(offset));
        weights += weight;
        sum = blended(sum.value_or(carried), carried, weight / weights);
    }
    return sum;
}

/// The walls to expect in a frame; empty without a neighbour.
std::optional<Walls> agreedWalls(const Heart& heart, FrameIndex at,
                                 const std::optional<Walls>& inTime) {
    const std::optional<Walls> inSpace = fromSlices(heart, at);
    if (!inSpace) return inTime;
    const float share = !inTime ? 1 : heart.cine() ? 0.25F : 1 - firstPhaseShare;
    return blended(inTime.value_or(*heart[at].left), *inSpace, share);
}

}  // namespace

void followLeftThroughPhases(Heart& heart, const Carrier& carrier, const Options& options,
                             wall::Searcher& searcher) {
    const float pull = options.neighbours || carrier.moves() ? 1 : 0;
    const float extra = heart.cine() ? cinePull : 0;
    // Two runs for each slice, forwards and backwards, which meet half a beat away. All go in step.
    std::vector<FrameIndex> lasts;
    for (int slice = 0; slice < heart.slices(); ++slice) {
        if (heart[{slice, 0}].left) lasts.insert(lasts.end(), 2, {slice, 0});
    }
    for (int done = 1; 2 * done <= heart.phases(); ++done) {
        const int ways = 2 * done < heart.phases() ? 2 : 1;
        const auto lastOf = [&](int i) -> FrameIndex& { return lasts[i / ways * 2 + i % ways]; };
        std::vector<LeftSearch> searches(lasts.size() / 2 * ways);
        parallelFor(static_cast<int>(searches.size()), searcher.threads(), [&](int i) {
            const FrameIndex last = lastOf(i);
            const FrameIndex at{last.slice, heart.wrapped(i % ways == 0 ? done : -done)};
            searches[i] = {
                at,
                &heart[at],
                {carrier.carry(*heart[last].left, last, at.phase), pull * (phaseInnerPull + extra),
                 pull * (phaseOuterPull + extra), pull * phaseThicknessPull},
                wallsAt(heart, at.slice, 0)};
        });
        searchLeft(heart, searches, !heart.cine(), searcher);
        for (int i = 0; i < std::ssize(searches); ++i) {
            if (heart[searches[i].at].left) lastOf(i) = searches[i].at;
        }
    }
}

void reconcileLeft(Heart& heart, const Carrier& carrier, wall::Searcher& searcher) {
    std::vector<TracedWalls> before(heart.frames());
    parallelFor(heart.frames(), searcher.threads(), [&](int index) {
        const FrameIndex at = heart.frameAt(index);
        if (const Walls* walls = wallsAt(heart, at.slice, at.phase))
            before[index] = carrier.trace(*walls, at);
    });
    std::vector<std::optional<Walls>> inTime(heart.frames());
    std::vector<LeftSearch> searches(heart.frames());
    parallelFor(heart.frames(), searcher.threads(), [&](int index) {
        const FrameIndex at = heart.frameAt(index);
        if (wallsAt(heart, at.slice, at.phase) == nullptr || heart[at].corrected) return;
        inTime[index] = fromPhases(heart, carrier, before, at);
        const std::optional<Walls> expected = agreedWalls(heart, at, inTime[index]);
        if (!expected) return;
        const bool later = at.phase != 0 && wallsAt(heart, at.slice, 0) != nullptr;
        searches[index] = {
            at,
            &heart[at],
            {*expected, agreedInnerPull, agreedOuterPull, agreedThicknessPull, agreedDrift},
            later ? &before[heart.indexOf({at.slice, 0})].walls : nullptr};
    });
    searchLeft(heart, searches, false, searcher);
    if (!heart.cine()) return;
    parallelFor(heart.frames(), searcher.threads(), [&](int index) {
        if (!inTime[index]) return;
        const FrameIndex at = heart.frameAt(index);
        Walls& walls = *heart[at].left;
        walls = blended(walls, *inTime[index], cineSmoothing);
        walls.inner = onCleanEdge(heart.image(at), walls);
    });
}

}  // namespace myofield::analysis
