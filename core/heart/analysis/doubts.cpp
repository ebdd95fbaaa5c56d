#include "core/heart/analysis/doubts.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/statistics.hpp"
#include "core/compute/parallel.hpp"
#include "core/heart/analysis/heart.hpp"

namespace myofield::analysis {
namespace {

constexpr float openWallShare = 0.45F;
constexpr float endedCavityMm = 5.0F;
constexpr float nearExtreme = 0.05F;
constexpr float tinyCavityMm = 7.0F;
constexpr float faintContrast = 0.45F;
constexpr float sliceJumpMm = 5.0F;
constexpr float phaseJumpMm = 3.0F;
constexpr float massChange = 1.8F;
/// How far a frame's cavity may be off, as a share of its volume, without and with a reason.
constexpr double usualSpread = 0.1;
constexpr double doubtfulSpread = 0.5;

/// What one frame's labels measure; all 0 without an LV.
struct Reading {
    float radiusMm = 0;
    float muscleMm2 = 0;
    float contrast = 0;
    float thinMuscleMm = 0;  ///< a quarter of the wall has less
    std::array<double, structureTable.size()> cavityMl{};
};

Reading read(MaskView labels, const wall::Slice& image) {
    const std::optional<wall::Walls> left = wallsOfLabels(labels, image);
    if (!left) return {};
    const wall::Walls& walls = *left;
    return {walls.inner.radiusMm(), walls.outer.areaMm2() - walls.inner.areaMm2(),
            walls.levels.contrast(), static_cast<float>(quantile(muscleDepth(image, walls), 0.25))};
}

/// Whether an end of the LV is worth a look in this frame: the slice holds LV in another phase, or
/// the phase is near enough to ED or ES to set the ejection fraction.
bool endsMatter(ImageView<const Reading> readings, FrameIndex at) {
    std::vector<float> volumes(readings.rows);
    for (int phase = 0; phase < readings.rows; ++phase) {
        if (readings(at.slice, phase).radiusMm > 0) return true;
        for (int slice = 0; slice < readings.columns; ++slice) {
            volumes[phase] += readings(slice, phase).radiusMm * readings(slice, phase).radiusMm;
        }
    }
    const auto [least, most] = std::minmax_element(volumes.begin(), volumes.end());
    return std::min(volumes[at.phase] - *least, *most - volumes[at.phase]) <=
           nearExtreme * (*most - *least);
}

/// Readings by (slice, phase).
std::vector<std::string> reasonsAt(ImageView<const Reading> readings, FrameIndex at, bool cine) {
    const auto radiusAt = [&](int slice, int phase) {
        phase = (phase + readings.rows) % readings.rows;
        return readings.contains(slice, phase) ? readings(slice, phase).radiusMm : 0;
    };
    const Reading& own = readings(at.slice, at.phase);
    const float below = radiusAt(at.slice - 1, at.phase);
    const float above = radiusAt(at.slice + 1, at.phase);
    std::vector<std::string> reasons;
    if (own.radiusMm == 0) {
        if (below > 0 && above > 0) {
            reasons.emplace_back("no LV between two slices that have one");
        } else if (std::max(below, above) > endedCavityMm && endsMatter(readings, at)) {
            reasons.emplace_back("the LV may reach into this slice");
        }
        return reasons;
    }
    float clearest = 0;
    float thickest = 0;
    for (int slice = 0; slice < readings.columns; ++slice) {
        clearest = std::max(clearest, readings(slice, at.phase).contrast);
        thickest = std::max(thickest, readings(slice, at.phase).thinMuscleMm);
    }
    std::vector<float> muscle;
    for (int phase = 0; phase < readings.rows; ++phase) {
        const float area = readings(at.slice, phase).muscleMm2;
        if (area > 0) muscle.push_back(area);
    }
    const float earlier = radiusAt(at.slice, at.phase - 1);
    const float later = radiusAt(at.slice, at.phase + 1);

    if (own.thinMuscleMm < openWallShare * thickest)
        reasons.emplace_back("the wall is thin or open: a leak, or the valve");
    if (own.radiusMm < tinyCavityMm) reasons.emplace_back("the cavity is very small");
    if (own.contrast < faintContrast * clearest) reasons.emplace_back("the blood is faint");
    if (below > 0 && above > 0 && std::abs(own.radiusMm - (below + above) / 2) > sliceJumpMm) {
        reasons.emplace_back("the area jumps between slices");
    }
    if (cine && earlier > 0 && later > 0 &&
        std::abs(own.radiusMm - (earlier + later) / 2) > phaseJumpMm) {
        reasons.emplace_back("the area jumps between phases");
    }
    if (std::abs(std::log(own.muscleMm2 / median(muscle))) > std::log(massChange)) {
        reasons.emplace_back("the mass changes over the cycle");
    }
    return reasons;
}

}  // namespace

std::vector<Doubt> doubtsAbout(const LabelVolume& labels, const Request& request, int threads) {
    const Stack& stack = *request.stack;
    Image<Reading> readings(labels.slices(), labels.phases());
    parallelFor(static_cast<int>(readings.size()), threads, [&](int index) {
        const int slice = index % labels.slices();
        const int phase = index / labels.slices();
        readings[index] = read(labels.frame(slice, phase),
                               {stack.pixels.frame(slice, phase), stack.geometry.spacing});
        for (std::size_t i = 0; i < structureTable.size(); ++i) {
            const auto pixels =
                std::ranges::count(labels.frame(slice, phase), structureTable[i].cavity);
            readings[index].cavityMl[i] =
                static_cast<double>(pixels) * stack.geometry.voxelMl(slice);
        }
    });
    const std::set<StructureFrame> corrected(request.corrected.begin(), request.corrected.end());
    std::vector<Doubt> doubts;
    for (int slice = 0; slice < labels.slices(); ++slice) {
        for (int phase = 0; phase < labels.phases(); ++phase) {
            const FrameIndex at{slice, phase};
            for (std::size_t i = 0; i < structureTable.size(); ++i) {
                Doubt doubt{structureTable[i].structure, at};
                if (corrected.contains({doubt.structure, at})) continue;
                if (doubt.structure == Structure::Lv)
                    doubt.reasons = reasonsAt(readings, at, labels.phases() >= leastCinePhases);
                double ml = readings(slice, phase).cavityMl[i];
                // A cavity that was missed would be about as large as its neighbour.
                if (ml == 0 && !doubt.reasons.empty()) {
                    ml = std::max(readings.view().clamped(slice - 1, phase).cavityMl[i],
                                  readings.view().clamped(slice + 1, phase).cavityMl[i]);
                }
                doubt.spreadMl =
                    static_cast<float>(ml * (doubt.reasons.empty() ? usualSpread : doubtfulSpread));
                if (ml > 0 || !doubt.reasons.empty()) doubts.push_back(std::move(doubt));
            }
        }
    }
    return doubts;
}

std::vector<Doubt> findDoubts(const Request& request, int threads) {
    validate(request);
    validateLabels(request);
    return doubtsAbout(request.labels, request, threads);
}

}  // namespace myofield::analysis
