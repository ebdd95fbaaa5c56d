#pragma once

#include <numbers>
#include <optional>

#include "core/base/points.hpp"
#include "core/base/volume.hpp"
#include "core/heart/strain/cycle.hpp"

// The LV wall of one short-axis slice as a ring: two borders along rays from the cavity's centre.
namespace myofield::strain {

inline constexpr double radiansPerRay = 2 * std::numbers::pi / rayCount;

/// Where the borders of the phases after the reference come from.
enum class Borders {
    Labelled,  ///< each phase's own labels
    Carried,   ///< the reference phase's, moved by fields that saw only the image
};

/// The ring in one phase. Lengths are in millimetres, and angles run from +x towards +y.
struct Ring {
    ImagePoint centre;
    Cycle angle;  ///< of each ray, in radians
    Cycle inner;
    Cycle outer;
    Cycle walled;  ///< 1 where the labels show a wall, and 0 where the borders bridge a gap

    /// The radius that has that share of the wall's area inside it. Tissue that cannot be
    /// compressed keeps its depth, and so thickens most at the inner border.
    double radiusAt(int ray, double depth) const {
        return std::sqrt(inner[ray] * inner[ray] * (1 - depth) + outer[ray] * outer[ray] * depth);
    }
    double area() const;
    /// The step in pixels for one millimetre along each ray.
    std::vector<ImagePoint> directions(Spacing spacing) const;
    ImagePoint pointAt(ImagePoint direction, double radius) const {
        return {centre.x + radius * direction.x, centre.y + radius * direction.y};
    }
    /// The same ring along other rays, given as places among these.
    Ring resampled(const Cycle& places) const;
};

/// The ring of one frame's labels, along evenly spaced rays from `centre` or else from the cavity's
/// centroid. There is none if the cavity is closed, or the wall surrounds under half of it.
/// A ray that meets less wall than its `leastMm` passes through a gap.
std::optional<Ring> ringOf(MaskView labels, Spacing spacing, std::optional<ImagePoint> centre = {},
                           const Cycle& leastMm = {});

/// The ring in each phase of one slice. A phase without one lies between its neighbours, and is
/// nowhere walled. `wall` is the frame to be followed: where it differs from the reference phase of
/// `labels`, all phases' borders move by as much. Empty if the reference phase has no ring.
std::vector<Ring> ringsOf(const LabelVolume& labels, int slice, int reference, MaskView wall,
                          Spacing spacing);

/// For each ray of rings that follow the tissue, how far to count it, from 0 to 1. It falls where
/// the wall is missing for part of the heartbeat, or its area changes more than muscle's can.
Cycle trackedShares(std::span<const Ring> rings);

}  // namespace myofield::strain
