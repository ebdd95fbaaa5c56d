#include "core/heart/analysis/untrained/extent.hpp"

#include <algorithm>

#include "core/base/statistics.hpp"
#include "core/compute/parallel.hpp"

namespace myofield::analysis {
namespace {

// Shares of what the slices nearer the middle show.
constexpr float leastBasalWall = 0.84F;
constexpr float clarityWeight = 0.3F;
constexpr float leastApicalMuscle = 0.3F;
constexpr float faintestApex = 0.12F;
constexpr float dimBlood = 0.65F;
constexpr float apexStrayMm = 8.0F;
constexpr float apexWideningMm = 4.0F;

constexpr float rightBodyMm = 12.0F;
constexpr float fatWidening = 1.1F;
constexpr float fatWideningMm2 = 100.0F;
constexpr float valveReachMm = 8.0F;
constexpr float outflowOval = 0.055F;
constexpr float systolicAreaShare = 0.8F;
constexpr float atriumAreaShare = 0.7F;
constexpr float valveDescentMm = 8.0F;
constexpr float belowValveBonus = 0.15F;
constexpr float baseTravelMm = 22.0F;
constexpr float apexTravelMm = 12.0F;
constexpr float stayBonus = 0.08F;
constexpr float fullerBy = 1.1F;
constexpr float cineBonus = 0.25F;

/// How far each slice beyond the middle is from failing as ventricle; negative where it does.
std::vector<float> marginsOneWay(const Heart& heart, int phase, int step) {
    std::vector<float> margins;
    std::vector<float> muscles;
    std::vector<float> costs;
    const wall::Walls* last = nullptr;
    for (int slice = heart.middleSlice; heart.hasSlice(slice); slice += step) {
        const FrameModel& model = heart[{slice, phase}];
        if (!model.left) {
            margins.push_back(-1);
            continue;
        }
        const wall::Walls& walls = *model.left;
        const wall::PerRay muscle = muscleDepth(heart.image({slice, phase}), walls);
        float margin = 1;
        if (last != nullptr && !model.corrected) {
            // An atrium's wall is thin, and the outflow tract leaves a gap in the ring.
            const auto share = static_cast<float>((median(muscle) + quantile(muscle, 0.25)) / 2 /
                                                  std::max(median(muscles), 1.0));
            if (step != heart.towardsApex) {
                const double clarity =
                    costs.empty() ? 1 : model.cost / std::min(median(costs), -0.1);
                margin = share + clarityWeight * static_cast<float>(clarity) - leastBasalWall;
            } else {
                const bool strays =
                    distanceMm(walls.centre(), last->centre(), heart.spacing()) > apexStrayMm;
                const bool widens =
                    walls.inner.radiusMm() > last->inner.radiusMm() + apexWideningMm;
                const float contrast = walls.levels.contrast() / last->levels.contrast();
                // A dim patch that is no narrower than the last cavity is fat beyond the apex.
                const bool fat = last->levels.scaled(walls.levels.blood) < dimBlood &&
                                 walls.inner.radiusMm() > last->inner.radiusMm() - 1;
                margin =
                    fat ? -0.1F
                        : std::min(share - leastApicalMuscle * (strays || widens ? 2.0F : 1.0F),
                                   contrast - faintestApex);
            }
        }
        margins.push_back(margin);
        muscles.push_back(static_cast<float>(median(muscle)));
        if (!model.corrected) costs.push_back(model.cost);
        last = &walls;
    }
    return margins;
}

/// The mean over a phase and the two on either side, so that a slice does not flicker.
float steadied(const Heart& heart, const std::vector<std::vector<float>>& margins, int phase,
               std::size_t offset) {
    if (!heart.cine()) return margins[phase][offset];
    float sum = 0;
    for (int near = -2; near <= 2; ++near) {
        sum += std::clamp(margins[heart.wrapped(phase + near)][offset], -0.3F, 0.3F);
    }
    return sum / 5;
}

/// How far a slice lies within the end of the phase's LV on that side; negative beyond it.
double mmWithinEnd(const Heart& heart, FrameIndex at, int step) {
    int end = heart.middleSlice;
    while (heart.hasSlice(end + step) && heart[{end + step, at.phase}].inside) end += step;
    return (end - at.slice) * step * heart.spacing().z;
}

double mmBelowBase(const Heart& heart, int slice, int phase) {
    return mmWithinEnd(heart, {slice, phase}, -heart.towardsApex);
}

/// Only a fuller heart reaches higher than in the first phase, as when that is not end-diastole.
bool mayReachHigher(const Heart& heart, int phase) {
    const auto& first = heart[{heart.middleSlice, 0}].left;
    const auto& own = heart[{heart.middleSlice, phase}].left;
    return first && own && own->inner.areaMm2() > fullerBy * first->inner.areaMm2();
}

/// What was ventricle in the first phase tends to stay so, the more the further below the valve.
float descentBonus(const Heart& heart, int slice, int phase) {
    const double depth = mmBelowBase(heart, slice, 0);
    if (depth < 0) return mayReachHigher(heart, phase) ? 0 : -1;
    return (depth > valveDescentMm ? belowValveBonus : 0) + (heart.cine() ? cineBonus : stayBonus);
}

/// The RV narrows all the way to its apex, so a pool that widens again is fat.
void markApicalFat(const Heart& heart, int phase, Mask& foreign) {
    float narrowest = HUGE_VALF;
    bool beyond = false;
    for (int slice = heart.middleSlice; heart.hasSlice(slice); slice += heart.towardsApex) {
        const float area = rightAreaMm2(heart, {slice, phase});
        const double apicalMm = std::abs(slice - heart.middleSlice) * heart.spacing().z;
        const float allowed = apicalMm > rightBodyMm ? 1 : 2;
        beyond = beyond || area > allowed * (fatWidening * narrowest + fatWideningMm2);
        foreign(slice, phase) = beyond;
        narrowest = apicalMm < rightBodyMm ? area : std::min(narrowest, area);
    }
}

bool isAtrium(const Heart& heart, FrameIndex at) {
    const FrameModel& own = heart[at];
    const FrameIndex below{at.slice + heart.towardsApex, at.phase};
    if (!own.right || !own.left || !heart.hasSlice(below.slice)) return false;

    const float area = rightAreaMm2(heart, at);
    const float areaBelow = rightAreaMm2(heart, below);
    if (at.phase == 0) return area < atriumAreaShare * areaBelow;
    // The tricuspid valve descends further than the mitral, so it has passed once the LV's outflow
    // shows.
    return area < systolicAreaShare * areaBelow ||
           (mmBelowBase(heart, at.slice, 0) < valveDescentMm &&
            own.left->inner.ovalness() > outflowOval);
}

}  // namespace

void decideLeftExtent(Heart& heart, int threads) {
    for (const int step : {-1, 1}) {
        std::vector<std::vector<float>> margins(heart.phases());
        parallelFor(heart.phases(), threads,
                    [&](int phase) { margins[phase] = marginsOneWay(heart, phase, step); });
        for (int phase = 0; phase < heart.phases(); ++phase) {
            const auto at = [&](std::size_t offset) -> FrameModel& {
                return heart[{heart.middleSlice + step * static_cast<int>(offset), phase}];
            };
            // The ventricle ends where the margins so far sum highest, so one poor slice does not
            // end it, and it reaches every frame in which the reader drew it.
            std::size_t end = 0;
            float sum = 0;
            for (std::size_t offset = 1; offset < margins[phase].size(); ++offset) {
                if (at(offset).corrected && !at(offset).left) break;
                const int slice = heart.middleSlice + step * static_cast<int>(offset);
                const bool basal = step != heart.towardsApex;
                // No end of the ventricle travels this far in a beat, whatever the image suggests.
                const bool deep =
                    mmWithinEnd(heart, {slice, 0}, step) > (basal ? baseTravelMm : apexTravelMm);
                const float bonus = phase == 0 ? 0
                                    : deep     ? 10
                                    : basal    ? descentBonus(heart, slice, phase)
                                               : 0;
                sum += std::min(steadied(heart, margins, phase, offset) + bonus, 0.15F);
                if (sum <= 0 && !at(offset).corrected) continue;
                end = offset;
                sum = 0;
            }
            for (std::size_t offset = 1; offset < margins[phase].size(); ++offset) {
                if (!at(offset).corrected) at(offset).inside = offset <= end;
            }
        }
    }
}

void decideRightExtent(Heart& heart, int threads) {
    Mask foreign(heart.slices(), heart.phases());
    parallelFor(heart.phases(), threads, [&](int phase) {
        bool beyond = false;
        for (int slice = heart.middleSlice - heart.towardsApex; heart.hasSlice(slice);
             slice -= heart.towardsApex) {
            beyond = beyond || (mmBelowBase(heart, slice, phase) < valveReachMm &&
                                isAtrium(heart, {slice, phase}));
            foreign(slice, phase) = beyond;
        }
        markApicalFat(heart, phase, foreign);
    });
    const int reach = heart.cine() ? 2 : 0;
    const auto votedOut = [&](FrameIndex at) {
        int votes = 0;
        for (int near = -reach; near <= reach; ++near)
            votes += foreign(at.slice, heart.wrapped(at.phase + near));
        return votes > reach;
    };
    for (int index = 0; index < heart.frames(); ++index) {
        const FrameIndex at = heart.frameAt(index);
        // The valve is highest at end-diastole, so what is atrium then is atrium throughout.
        const FrameIndex first{at.slice, 0};
        const bool aboveValve = (at.slice - heart.middleSlice) * heart.towardsApex < 0 &&
                                !heart[first].rightCorrected && votedOut(first) &&
                                !mayReachHigher(heart, at.phase);
        if (!heart[at].rightCorrected && (!heart[at].inside || votedOut(at) || aboveValve))
            heart[at].right.reset();
    }
}

}  // namespace myofield::analysis
