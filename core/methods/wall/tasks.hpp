#pragma once

#include "core/methods/wall/crescent_search.hpp"
#include "core/methods/wall/wall_search.hpp"

// One search each, with all that it needs, for a batch.
namespace myofield::wall {

/// The arguments of followWalls.
struct WallTask {
    Slice slice;
    Walls start;
    Guide guide;
    /// Above 0, the start is a guess: its levels are taken within this reach of its centre, and a
    /// first search tries every radius.
    float reachMm = 0;

    MYOFIELD_HD bool afresh() const { return reachMm > 0; }
};

/// The arguments of findWalls.
struct SeedTask {
    Slice slice;
    ImagePoint seed;
    ImageView<const float> belief;
};

/// The arguments of followCrescent.
struct CrescentTask {
    Slice slice;
    Walls left;
    CrescentGuide guide;
};

}  // namespace myofield::wall
