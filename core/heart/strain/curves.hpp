#pragma once

#include "core/heart/strain/strain.hpp"

namespace myofield::strain {

enum class Peak { Shortening, Thickening };

/// The curve with its peak, and its rates if the phases' times allow them.
Curve curveOf(std::vector<double> percent, Peak kind, int reference,
              const std::vector<double>& phaseTimesMs);

/// The length in millimetres, by phase, of an open line that moves with the tissue.
std::vector<double> lengthsOf(const motion::Tracking& tracking, const std::vector<ImagePoint>& line,
                              int slice);

/// The change in the length of the RV's free wall, from its lengths by phase in some slices.
Curve rvFreeWallStrain(const std::vector<std::vector<double>>& bySlice, int reference,
                       const std::vector<double>& phaseTimesMs);

/// How one slice's wall turns about its own centre, from +x towards +y.
struct SliceTurn {
    int slice = 0;
    double weight = 0;            ///< its tracked myocardium, in pixels
    std::vector<double> radians;  ///< by phase
};

/// From a line fitted to the slices' turns along the ventricle. The peak is sought in systole:
/// from the reference phase until just after `shortestPhase`, in which the wall is shortest.
std::optional<Torsion> torsionOf(const std::vector<SliceTurn>& turns, const Geometry& geometry,
                                 const SegmentLayout& layout, int reference, int shortestPhase);

}  // namespace myofield::strain
