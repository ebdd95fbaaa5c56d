#pragma once

#include "core/motion/lattice.hpp"
#include "core/motion/solver/band.hpp"

namespace myofield::motion {

/// Evenly spaced places along an axis, in pixels or slices.
struct Samples {
    int count = 1;
    double first = 0;
    double step = 1;

    double at(int index) const { return first + step * index; }
};

/// Nodes to samples: the kernel or its slope. Each weight is multiplied by `scale`.
Band expansionBand(BandPool& pool, const Lattice& lattice, int axis, Samples samples, bool slope,
                   double scale = 1);
/// Its transpose.
Band gatherBand(BandPool& pool, const Lattice& lattice, int axis, Samples samples, bool slope);

/// The distances from a node to its partners along one axis, as J'J's products hold them.
struct OffsetRange {
    int lowest = 0;
    int highest = 0;

    /// Padded so that no group of a band spans two nodes.
    int width() const { return highest == 0 ? 1 : (highest - lowest + 4) / 4 * 4; }
};

/// Samples to [offset, node]: the product of the node's kernel with that of node + offset.
Band productBand(BandPool& pool, const Lattice& lattice, int axis, Samples samples,
                 OffsetRange offsets, bool nodeSlope, bool partnerSlope);

/// A spline's nodes to those, half as far apart, of the same spline.
Band subdivisionBand(BandPool& pool, int coarseNodes, int fineNodes);

/// A Gaussian around each sample; the border pixels extend outwards.
Band blurBand(BandPool& pool, int pixels, Samples samples, double sigma);

}  // namespace myofield::motion
