#pragma once

#include <optional>
#include <vector>

#include "core/base/geometry.hpp"
#include "core/base/parameters.hpp"
#include "core/base/volume.hpp"

namespace myofield::study {

struct PhantomOptions {
    int size = 256;   ///< pixels a side; under 256 the view closes in on the heart
    int slices = 12;  ///< from five on, the first and the last lie beyond the ventricles
    int phases = 20;
    double noise = 0.025;  ///< its standard deviation, as a share of the blood's signal
    double shading = 0.3;
    double efPercent = 58;
    double twistDegrees = 12;  ///< of the apex against the base, at end-systole
    bool baseFirst = false;    ///< the same heart, seen from its base
    int seed = 1;              ///< of the noise
    int akineticSegment = 0;   ///< one of the 16 that does not contract; 0 for none
};

const ParameterTable<PhantomOptions>& phantomParameters();

/// Millimetres and radians about the LV's axis, as seen from the apex: the RV is near pi, and
/// angles grow clockwise.
struct Polar {
    double radius = 0;
    double angle = 0;
};

/// One slice's anatomy at end-diastole, and its motion. Tissue stays in its slice; the LV wall
/// keeps its area and turns as a whole; beyond the heart, motion fades to nothing.
struct PhantomSlice {
    enum class Kind { Atria, Ventricles, BeyondApex };
    static constexpr double rvWallMm = 3;

    Kind kind = Kind::Ventricles;
    double level = 0;  ///< 0 at the base, 1 at the apex
    double innerMm = 0;
    double outerMm = 0;
    double ejection = 0;                  ///< the share of the cavity's area lost by end-systole
    double turn = 0;                      ///< radians, by end-systole
    std::vector<double> rvWidths;         ///< along rays at even angles
    std::optional<double> akineticAngle;  ///< the middle of a segment that does not contract

    /// The share of the full contraction at that angle.
    double vigour(double angle) const;
    double rvWidthMm(double angle) const;
    Label labelAt(Polar rest) const;
    /// Nothing moves beyond it.
    double reachMm() const;
    /// `contraction` is 0 at end-diastole and 1 at end-systole.
    Polar moved(Polar rest, double contraction) const;
    Polar atRest(Polar now, double contraction) const;
};

/// Means over the myocardium of the change in length over the length in phase 0.
struct TrueStrain {
    double circumferentialPercent = 0;
    double radialPercent = 0;
};

/// The phantom's exact shape and motion. Phase 0 is end-diastole.
class PhantomHeart {
public:
    explicit PhantomHeart(const PhantomOptions& options = {});

    const PhantomSlice& slice(int index) const { return slices_.at(index); }
    const Geometry& geometry() const { return geometry_; }
    int esPhase() const;
    double contraction(int phase) const;

    ImagePoint toImage(Polar point) const;
    Polar toPolar(ImagePoint point) const;
    /// Where the tissue at `point` in phase `from` lies in phase `to`.
    ImagePoint carry(ImagePoint point, int slice, int from, int to) const;

    TrueStrain strain(int phase) const;
    /// Free of the pixel grid, unlike a count of labels.
    double lvVolumeMl(int phase) const;
    double myocardiumMl() const;

private:
    PhantomOptions options_;
    std::vector<PhantomSlice> slices_;
    Geometry geometry_;
    ImagePoint centre_;
};

}  // namespace myofield::study
