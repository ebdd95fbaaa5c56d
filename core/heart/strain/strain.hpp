#pragma once

#include <string>
#include <vector>

#include "core/base/json.hpp"
#include "core/base/stack.hpp"
#include "core/methods/motion/tracking.hpp"

// Strain is the change in length over the length in the reference phase, in percent.
namespace myofield::strain {

/// A mean over some of the myocardium.
struct Curve {
    std::vector<double> percent;  ///< by phase; empty if there is no myocardium to measure
    double peak = 0;              ///< the least for shortening, the greatest for thickening
    int peakPhase = 0;
};

struct SegmentStrain {
    int number = 0;  ///< 1 to 16
    std::string name;
    Curve circumferential;
    Curve radial;
};

/// A short-axis stack gives circumferential and radial strain; a long-axis view gives longitudinal.
struct Strain {
    int reference = 0;
    Curve circumferential;
    Curve radial;
    Curve longitudinal;
    std::vector<SegmentStrain> segments;  ///< all 16 for a short-axis stack, else none
    motion::CycleError cycleError;
    std::vector<std::string> warnings;
};

/// Throws the Error that measure() would give for these labels. Call it before tracking.
void checkLabels(const Stack& stack, const LabelVolume& labels);

/// `labels` are the reference phase's, with one phase; `segments` gives each myocardial voxel's
/// segment from 1 to 16, or is empty to have them assigned. Throws an Error without myocardium.
Strain measure(const motion::Tracking& tracking, const Stack& stack, const LabelVolume& labels,
               const LabelVolume& segments = {}, int threads = 1);

/// Longitudinal strain of a line drawn along the wall of a long-axis view in the reference phase.
/// The line is open: from the valve, round the apex, and back to the valve.
Curve alongLine(const motion::Tracking& tracking, const std::vector<ImagePoint>& line, int slice);

struct TrackedStrain {
    motion::Tracking tracking;  ///< holds the Summary
    Strain strain;              ///< empty if the run was cancelled
};

/// Tracks the region around `labels` from the phase that they belong to, and measures.
TrackedStrain trackAndMeasure(const Stack& stack, const LabelVolume& labels, int reference,
                              const motion::Options& options, const Backend& backend,
                              RunControl& control, const motion::TrackPreview& preview = {});

/// The contents of strain.json and strain.csv. `phaseTimesMs` may be empty.
Json toJson(const Strain& strain);
std::string toCsv(const Strain& strain, const std::vector<double>& phaseTimesMs);

}  // namespace myofield::strain
