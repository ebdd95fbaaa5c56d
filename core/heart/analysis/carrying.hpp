#pragma once

#include "core/heart/analysis/heart.hpp"
#include "core/methods/motion/tracking.hpp"

namespace myofield::analysis {

/// A border, and where its tissue lies in the phase that motion is measured from.
struct Traced {
    wall::Ring ring;
    Contour origin;
};

struct TracedWalls {
    wall::Walls walls;
    Traced inner;
    Traced outer;
};

/// Says where a border of one phase lies in another.
class Carrier {
public:
    /// Leaves borders where they are.
    Carrier() = default;
    /// Registers the slices of `frames`, which share a phase, around their ventricles.
    Carrier(const Heart& heart, std::span<const FrameIndex> frames, const Backend& backend,
            RunControl& control);

    bool moves() const { return !tracking_.fields.empty(); }
    wall::Ring carry(const wall::Ring& ring, FrameIndex from, int phase) const;
    wall::Walls carry(const wall::Walls& walls, FrameIndex from, int phase) const;

    // The same in two halves, for a border that goes to several phases: the first is the slow one.
    Traced trace(const wall::Ring& ring, FrameIndex from) const;
    TracedWalls trace(const wall::Walls& walls, FrameIndex from) const;
    wall::Ring place(const Traced& traced, FrameIndex to) const;
    wall::Walls place(const TracedWalls& traced, FrameIndex to) const;

private:
    motion::Tracking tracking_;
    Spacing spacing_;
};

}  // namespace myofield::analysis
