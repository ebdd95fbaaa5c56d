#pragma once

#include <vector>

#include "core/base/points.hpp"
#include "core/base/volume.hpp"

namespace myofield::study {

/// A heart in three dimensions, with atria, whose base descends while its apex stays. Coordinates
/// are millimetres: x and y as in Polar, with the RV towards -x and the anterior wall towards -y,
/// and z from the apex to the base. `contraction` is 0 at end-diastole and 1 at end-systole.
class WholeHeart {
public:
    /// `scale` is 1 for an LV of 98 mm, and `descentMm` is the mitral annulus's by end-systole.
    WholeHeart(double scale, double descentMm, double efPercent);

    /// From the apex to the valves, at end-diastole.
    double lengthMm() const;
    Vector3 moved(Vector3 rest, double contraction) const;
    Vector3 atRest(Vector3 now, double contraction) const;
    Label labelAt(Vector3 rest) const;

    /// Whether the heart can be at that place in any phase.
    bool mayCover(Vector3 place) const;
    /// `behind` with the fat that lies still around the heart, which slides within it.
    double withPericardium(Vector3 place, double behind, double edgeMm) const;
    /// `behind` with the tissue whose resting place that is. Edges are blurred over `edgeMm`.
    double signalAt(Vector3 rest, bool valvesShut, double behind, double edgeMm) const;

    double lvVolumeMl(double contraction) const;
    double atriumMl(double contraction) const;
    /// Of the middle of the wall, from the valve round the apex to the valve.
    double longitudinalStrainPercent(double contraction) const;
    /// How far the lateral tricuspid hinge has descended by end-systole.
    double tapseMm() const;

private:
    /// The LV's or the left atrium's inner and outer radius at some height, at rest and now.
    struct Radii {
        double inner = 0;
        double outer = 0;
        double innerNow = 0;
        double outerNow = 0;
    };

    // These three work in the millimetres of a heart of scale 1.
    Radii radiiAt(double z, double contraction) const;
    double valveAt(double xNow, double contraction) const;
    double volumeMl(double from, double to, double contraction) const;

    double scale_;
    double descent_;
    double narrowing_ = 0;  ///< the share of its radius that the cavity loses by end-systole
};

}  // namespace myofield::study
