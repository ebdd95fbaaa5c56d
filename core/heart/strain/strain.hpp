#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/base/json.hpp"
#include "core/base/stack.hpp"
#include "core/heart/segments/segments.hpp"
#include "core/methods/motion/tracking.hpp"

// Strain is the change in length over the length in the reference phase, in percent.
namespace myofield::strain {

/// A mean over some of the myocardium.
struct Curve {
    std::vector<double> percent;  ///< by phase; empty if there is no myocardium to measure
    double peak = 0;              ///< the least for shortening, the greatest for thickening
    int peakPhase = 0;

    // These need the times of at least eight phases. Rates are in lengths a second.
    std::vector<double> ratePerS;             ///< by phase
    std::optional<double> timeToPeakMs;       ///< from the reference phase
    std::optional<double> systolicRatePerS;   ///< the fastest on the way to the peak
    std::optional<double> diastolicRatePerS;  ///< the fastest of the early recoil from it
};

struct SegmentStrain {
    int number = 0;  ///< 1 to 16
    std::string name;
    Curve circumferential;  ///< both are empty if too little of the segment could be tracked
    Curve radial;
    double trackedPercent = 0;  ///< of its myocardium
};

/// How the apex turns against the base. Anticlockwise as seen from the apex is positive.
struct Torsion {
    std::vector<double> twistDegrees;  ///< by phase, between the outermost tracked slices
    double peakDegrees = 0;
    int peakPhase = 0;
    double degreesPerCm = 0;  ///< that peak over the distance between those slices
};

/// A frame from which a structure has gone, because it has moved out of the slice.
struct Departure {
    int slice = 0;
    int phase = 0;
    Label label = Background;
};

/// A short-axis stack gives circumferential and radial strain; a long-axis view gives longitudinal.
struct Strain {
    int reference = 0;
    Curve circumferential;
    Curve radial;
    Curve longitudinal;
    Curve rvFreeWall;  ///< along the RV's outline, without the septum, in the plane of the images
    std::optional<Torsion> torsion;       ///< it needs eight phases, and slices 2 cm apart
    std::vector<SegmentStrain> segments;  ///< all 16 for a short-axis stack, else none
    double trackedPercent = 0;            ///< of the myocardium
    /// 1 at the myocardium of the reference phase that was mostly left out. It may be empty.
    LabelVolume leftOut;
    std::set<int> excludedSlices;       ///< by the reader; no figure above counts them
    std::vector<Departure> departures;  ///< in a frame, the wall comes before its cavity
    bool guidedByLabels = false;        ///< whether every phase's labels guided the fields
    motion::CycleError cycleError;
    std::vector<std::string> warnings;

    /// Whether the LV has no strain at all.
    bool empty() const { return circumferential.percent.empty() && longitudinal.percent.empty(); }
};

/// Throws the Error that measure() would give for these labels. Call it before tracking.
void checkLabels(const Stack& stack, const LabelVolume& labels);

/// What to measure of the labelled wall.
struct Coverage {
    std::optional<SegmentLayout> segments;  ///< laid out from the labels if absent
    Volume<float> tracked;  ///< each myocardial voxel's weight, from 0 to 1; all 1 if empty
    std::vector<bool> rvLeavesSlice;  ///< by slice; empty if unknown
    std::set<int> excludedSlices;     ///< by the reader
};

/// The strain of those fields. `labels` are the reference phase's, with one phase.
Strain measure(const motion::Tracking& tracking, const Stack& stack, const LabelVolume& labels,
               Coverage coverage = {}, int threads = 1);

/// Longitudinal strain of a line drawn along the wall of a long-axis view in the reference phase.
/// The line is open: from the valve, round the apex, and back to the valve.
Curve alongLine(const motion::Tracking& tracking, const std::vector<ImagePoint>& line, int slice);

/// The contents of strain.json and strain.csv. `phaseTimesMs` may be empty.
Json toJson(const Strain& strain);
std::string toCsv(const Strain& strain, const std::vector<double>& phaseTimesMs);

}  // namespace myofield::strain
