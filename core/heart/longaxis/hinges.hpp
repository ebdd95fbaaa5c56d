#pragma once

#include <functional>

#include "core/heart/longaxis/upright.hpp"

// A hinge slides past tissue that stands still, and a smooth field of motion holds it back. It is
// therefore followed on its own, by matching the small patch of image around it.
namespace myofield::longaxis {

struct Sighting {
    Place place;
    int phase = 0;
};

/// One point through the heartbeat.
struct Course {
    Path places;  ///< by phase; empty if it was lost
    /// How much the separate attempts to follow it disagree.
    double spreadMm = 0;
};

/// Where a point is expected to go from one phase to a neighbouring one. It decides between places
/// that match alike, as they do along a straight wall.
using Expectation = std::function<Place(Place place, int from, int to)>;

/// The course on which most of the sightings agree, when each is followed round the heartbeat.
Course followSightings(const Upright& view, const std::vector<Sighting>& sightings,
                       const Expectation& expected);

/// The 3-chamber view's anterior mitral hinge, from the two ends of the wall and its apex.
Course findAortomitralHinge(const Upright& view, const Path& septal, const Path& posterior,
                            Place apex, const Expectation& expected);

/// The 4-chamber view's lateral tricuspid hinge, from the mitral hinges and the crossings at ED.
Course findTricuspidHinge(const Upright& view, const Path& septal, const Path& lateral,
                          const std::vector<Crossing>& crossings, int edPhase);

}  // namespace myofield::longaxis
