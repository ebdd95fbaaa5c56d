#include "core/analysis/carrying.hpp"

namespace myofield::analysis {
Carrier::Carrier(const Heart&, std::span<const FrameIndex>, const Backend&, RunControl&) {}
wall::Ring Carrier::carry(const wall::Ring& ring, FrameIndex, int) const {
    return ring;
}
wall::Walls Carrier::carry(const wall::Walls& walls, FrameIndex, int) const {
    return walls;
}
}  // namespace myofield::analysis
