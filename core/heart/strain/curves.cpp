#include "core/heart/strain/curves.hpp"

#include <numbers>

#include "core/base/masks.hpp"

namespace myofield::strain {
namespace {

/// With fewer, a step in time spans too much of systole for a rate, and the wall's texture changes
/// too much from one phase to the next to show how it turns.
constexpr std::size_t fewestPhases = 8;

void addRates(Curve& curve, double sign, int reference, double stepMs) {
    // The atria's kick comes in the last third or so of diastole, and is no part of the recoil.
    constexpr double earlyShare = 0.6;
    const auto phases = static_cast<int>(curve.percent.size());
    const auto at = [&](int phase) { return curve.percent[(phase + phases) % phases]; };
    curve.ratePerS.resize(phases);
    for (int phase = 0; phase < phases; ++phase)
        curve.ratePerS[phase] = (at(phase + 1) - at(phase - 1)) / 100 / (2 * stepMs / 1000);
    const int rise = (curve.peakPhase - reference + phases) % phases;
    if (rise == 0) return;  // a wall that never moves the expected way has no peak to time

    // A parabola through the peak and its neighbours places it between phases.
    const double before = at(curve.peakPhase - 1);
    const double after = at(curve.peakPhase + 1);
    const double bend = before + after - 2 * curve.peak;
    curve.timeToPeakMs = stepMs * (rise + (bend == 0 ? 0 : (before - after) / (2 * bend)));
    const auto fastest = [&](int first, int steps, double towards) {
        double most = 0;
        for (int step = 0; step <= steps; ++step)
            most = std::max(most, towards * curve.ratePerS[(first + step) % phases]);
        return towards * most;
    };
    curve.systolicRatePerS = fastest(reference, rise, sign);
    curve.diastolicRatePerS =
        fastest(curve.peakPhase, static_cast<int>(std::ceil(earlyShare * (phases - rise))), -sign);
}

}  // namespace

Curve curveOf(std::vector<double> percent, Peak kind, int reference,
              const std::vector<double>& phaseTimesMs) {
    const double sign = kind == Peak::Shortening ? -1 : 1;
    percent[reference] = 0;
    Curve curve{.percent = std::move(percent), .peakPhase = reference};
    for (int phase = 0; phase < std::ssize(curve.percent); ++phase) {
        if (sign * curve.percent[phase] <= sign * curve.peak) continue;
        curve.peak = curve.percent[phase];
        curve.peakPhase = phase;
    }
    const std::size_t phases = curve.percent.size();
    if (phases >= fewestPhases && phaseTimesMs.size() == phases) {
        const double spanMs = phaseTimesMs.back() - phaseTimesMs.front();
        if (spanMs > 0) addRates(curve, sign, reference, spanMs / static_cast<double>(phases - 1));
    }
    return curve;
}

std::vector<double> lengthsOf(const motion::Tracking& tracking, const std::vector<ImagePoint>& line,
                              int slice) {
    std::vector<double> lengths(tracking.fields.size());
    for (std::size_t phase = 0; phase < lengths.size(); ++phase) {
        const motion::Field& field = tracking.fields[phase];
        ImagePoint last;
        for (std::size_t i = 0; i < line.size(); ++i) {
            const ImagePoint moved = field.carry(line[i], slice);
            if (i > 0) lengths[phase] += distanceMm(last, moved, field.lattice.spacing);
            last = moved;
        }
    }
    return lengths;
}

Curve rvFreeWallStrain(const std::vector<std::vector<double>>& bySlice, int reference,
                       const std::vector<double>& phaseTimesMs) {
    if (bySlice.empty()) return {};
    std::vector<double> lengths(bySlice.front().size());
    for (const std::vector<double>& own : bySlice)
        std::ranges::transform(own, lengths, lengths.begin(), std::plus());
    const double resting = lengths[reference];
    if (!(resting > 0)) return {};
    for (double& value : lengths) value = 100 * (value / resting - 1);
    return curveOf(std::move(lengths), Peak::Shortening, reference, phaseTimesMs);
}

std::optional<Torsion> torsionOf(const std::vector<SliceTurn>& turns, const Geometry& geometry,
                                 const SegmentLayout& layout, int reference, int shortestPhase) {
    // Over a shorter stretch the twist is a degree or two, which is within the tracking's error.
    constexpr double shortestMm = 20;
    if (turns.empty() || turns.front().radians.size() < fewestPhases) return {};
    const auto placeMm = [&](const SliceTurn& turn) {
        return length(geometry.origins.at(turn.slice) - geometry.origins.at(turns.front().slice));
    };
    const double spanMm = placeMm(turns.back());
    if (spanMm < shortestMm) return {};
    double weights = 0;
    double middle = 0;
    for (const SliceTurn& turn : turns) {
        weights += turn.weight;
        middle += turn.weight * placeMm(turn);
    }
    middle /= weights;
    double spread = 0;
    for (const SliceTurn& turn : turns) spread += turn.weight * std::pow(placeMm(turn) - middle, 2);

    // With y down the screen, a turn from +x towards +y is clockwise to the viewer.
    const double sign = (layout.baseFirst ? 1 : -1) * (layout.seenFromApex ? -1 : 1);
    Torsion torsion{.twistDegrees = std::vector<double>(turns.front().radians.size())};
    torsion.peakPhase = reference;
    const auto phases = static_cast<int>(torsion.twistDegrees.size());
    const auto elapsed = [&](int phase) { return (phase - reference + phases) % phases; };
    for (int phase = 0; phase < phases; ++phase) {
        double slope = 0;
        for (const SliceTurn& turn : turns)
            slope += turn.weight * (placeMm(turn) - middle) * turn.radians[phase] / spread;
        const double twist = torsion.twistDegrees[phase] =
            sign * slope * spanMm * 180 / std::numbers::pi;
        if (elapsed(phase) > elapsed(shortestPhase) + 1) continue;
        if (std::abs(twist) <= std::abs(torsion.peakDegrees)) continue;
        torsion.peakDegrees = twist;
        torsion.peakPhase = phase;
    }
    torsion.degreesPerCm = torsion.peakDegrees / (spanMm / 10);
    return torsion;
}

}  // namespace myofield::strain
