#pragma once

#include <numbers>
#include <optional>
#include <span>

#include "core/base/points.hpp"
#include "core/base/volume.hpp"
#include "core/heart/strain/cycle.hpp"

// The LV wall of one short-axis slice as a ring: two borders along rays from the cavity's centre.
namespace myofield::strain {

inline constexpr float radiansPerRay = 2 * std::numbers::pi_v<float> / rayCount;

/// Where the borders of the phases after the reference come from.
enum class Borders {
    Labelled,  ///< each phase's own labels
    Carried,   ///< the reference phase's, moved by fields that saw only the image
};

/// The step in pixels for one millimetre along each ray.
struct Directions {
    Cycle x;
    Cycle y;
};

/// The ring in one phase. Lengths are in millimetres, and angles run from +x towards +y.
struct Ring {
    ImagePoint centre;
    Cycle angle{};  ///< of each ray, in radians
    Cycle inner{};
    Cycle outer{};
    Cycle walled{};  ///< 1 where the labels show a wall, and 0 where the borders bridge a gap

    /// The radii that have that share of the wall's area inside them. Tissue that cannot be
    /// compressed keeps its depth, and so thickens most at the inner border.
    Cycle radiiAt(float depth) const {
        return eachRay([&](int ray) {
            return std::sqrt(inner[ray] * inner[ray] * (1 - depth) +
                             outer[ray] * outer[ray] * depth);
        });
    }
    double area() const;
    Directions directions(Spacing spacing) const;
    ImagePoint pointAt(const Directions& directions, int ray, double radius) const {
        return {centre.x + radius * directions.x[ray], centre.y + radius * directions.y[ray]};
    }
    /// The same ring along other rays, given as places among these.
    Ring resampled(const Cycle& places) const;
};

/// Reads the rings of one slice from its labels, along evenly spaced rays from the cavity's
/// centroid. A frame has no ring if the cavity is closed, or the wall surrounds under half of it.
class RingReader {
public:
    /// `wall` is the frame to be followed: where it differs from the reference phase's labels, all
    /// phases' borders move by as much. There is no reader unless both have a ring.
    static std::optional<RingReader> of(MaskView reference, MaskView wall, Spacing spacing);

    std::optional<Ring> read(MaskView labels) const;
    /// A ring for each phase, or nothing if none was read. A phase without one lies between its
    /// neighbours, and is nowhere walled.
    std::vector<Ring> completed(std::span<const std::optional<Ring>> phases) const;

private:
    RingReader(const Ring& reference, const Ring& wall, Spacing spacing)
        : reference_(reference), wall_(wall), spacing_(spacing) {}

    Ring reference_;
    Ring wall_;
    Spacing spacing_;
};

/// The ring of one slice in each phase.
struct SliceRings {
    int slice = 0;
    Borders source = Borders::Labelled;
    std::vector<Ring> rings;
};

/// For each ray of rings that follow the tissue, how far to count it, from 0 to 1. It falls where
/// the wall is missing for part of the heartbeat, or its area changes more than muscle's can.
Cycle trackedShares(std::span<const Ring> rings);

}  // namespace myofield::strain
