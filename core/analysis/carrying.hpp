#pragma once

#include "core/analysis/heart.hpp"
#include "core/motion/tracking.hpp"

namespace myofield::analysis {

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

private:
    motion::Tracking tracking_;
    Spacing spacing_;
};

}  // namespace myofield::analysis
