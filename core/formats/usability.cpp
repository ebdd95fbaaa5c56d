#include "core/formats/usability.hpp"

#include "core/base/text.hpp"
#include "core/formats/heartbeats.hpp"

namespace myofield {
namespace {

std::string spacingFault(const Stack& stack) {
    // Scanners for mice reach 0.05 mm; real-time imaging of people is as coarse as 4 mm.
    constexpr double finestPixelMm = 0.02;
    constexpr double coarsestPixelMm = 8;
    constexpr double finestClinicalPixelMm = 0.5;
    // No clinical stack of thin slices is so short. Writers that lose the spacing put 1 mm.
    constexpr double thinSliceMm = 2;
    constexpr int fewestThinSlices = 30;
    constexpr double widestStepMm = 40;
    const Spacing spacing = stack.geometry.spacing;
    const int slices = stack.pixels.slices();
    const std::string voxel = concat(spacing.x, " x ", spacing.y, " x ", spacing.z, " mm");
    const auto [finer, coarser] = std::minmax(spacing.x, spacing.y);
    if (finer < finestPixelMm || coarser > coarsestPixelMm ||
        (slices > 1 && spacing.z > widestStepMm)) {
        return concat("The voxel spacing of ", voxel, " cannot be that of a heart's images.");
    }
    const bool tooShort = finer >= finestClinicalPixelMm && spacing.z < thinSliceMm && slices > 1 &&
                          slices < fewestThinSlices;
    if (tooShort || (slices == 1 && spacing == Spacing())) {
        return concat("The voxel spacing seems lost: at ", voxel, ", the stack is only ",
                      fixed(slices * spacing.z, 0), " mm deep.");
    }
    return {};
}

std::string sliceFault(const Stack& stack) {
    constexpr double deepestStackMm = 300;  // twice the length of a dilated heart
    constexpr double thickSliceMm = 4;      // a 3D scan of the whole chest has thinner ones
    const int slices = stack.pixels.slices();
    const double step = stack.geometry.spacing.z;
    if (slicesAreTime(stack.pixels)) {
        return concat("Time seems to be stored as slices: all ", slices,
                      " slices show one plane through a heartbeat.");
    }
    if (step >= thickSliceMm && slices * step > deepestStackMm) {
        return concat("The ", slices, " slices span ", fixed(slices * step, 0),
                      " mm, far more than a heart: time may be stored as slices.");
    }
    return {};
}

std::string timingFault(const Stack& stack, int declaredPhases) {
    constexpr double shortestBeatMs = 300;  // 200 beats a minute
    constexpr double longestBeatMs = 2400;  // 25 beats a minute
    constexpr double shortestStepMs = 3;    // below it, the times are counts or seconds
    const int phases = stack.pixels.phases();
    if (phases <= 2) return {};  // end-diastole and end-systole alone are a usual input
    if (const std::optional<int> frames = framesPerBeat(stack.pixels)) {
        return concat("The ", phases, " frames run through several heartbeats, of about ", *frames,
                      " frames each, and would be measured as one.");
    }
    const std::vector<double>& times = stack.phaseTimesMs;
    const double step = times.empty() ? 0 : (times.back() - times.front()) / (phases - 1);
    if (step < shortestStepMs) {
        if (2 * phases > declaredPhases) return {};
        return concat("Only part of a heartbeat is present: ", phases, " of ", declaredPhases,
                      " phases.");
    }
    const double span = step * phases;
    const double beat = stack.heartRateBpm ? 60000 / *stack.heartRateBpm : 0;
    // A gated cine announces its phases, and then a stale heart rate is the likelier fault.
    const bool gated = declaredPhases > 1 && span < 1700;
    if (span > longestBeatMs || (beat > 0 && span > 1.5 * beat && !gated)) {
        return concat("The frames span ", fixed(span / 1000, 1),
                      " s, which is several heartbeats, and no single beat can be told apart.");
    }
    // Prospective gating leaves out the last fifth of the beat. Half of it still holds systole.
    const bool tooShort =
        beat > 0 ? span < 0.5 * beat : span < shortestBeatMs || 2 * phases <= declaredPhases;
    const bool startsLate = beat > 0 && times.front() > 0.2 * beat && span < 0.8 * beat;
    if (!tooShort && !startsLate) return {};
    return concat("Only part of a heartbeat is present: the frames run from ",
                  fixed(times.front(), 0), " to ", fixed(times.back(), 0), " ms",
                  beat > 0 ? concat(" of a beat of ", fixed(beat, 0), " ms.") : ".");
}

}  // namespace

void judgeUsability(Stack& stack, int declaredPhases) {
    for (const std::string& fault :
         {spacingFault(stack), sliceFault(stack), timingFault(stack, declaredPhases)}) {
        if (!fault.empty()) stack.unusable.push_back(fault);
    }
}

}  // namespace myofield
