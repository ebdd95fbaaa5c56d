#pragma once

#include "core/methods/motion/lattice.hpp"
#include "core/methods/motion/solver/band.hpp"

namespace myofield::motion {

/// Evenly spaced places along an axis, in pixels or slices.
struct Samples {
    int count = 1;
    double first = 0;
    double step = 1;

    double at(int index) const { return first + step * index; }
};

/// The kernel, or its slope, at each sample.
std::vector<Taps> tapsAlong(const Lattice& lattice, int axis, Samples samples, bool slope);

/// Nodes to samples. Each weight is multiplied by `scale`.
Band expansionBand(BandPool& pool, int nodes, const std::vector<Taps>& taps, double scale = 1);
/// Its transpose.
Band gatherBand(BandPool& pool, int nodes, const std::vector<Taps>& taps);

/// The distances from a node to its partners along one axis, as J'J's products hold them.
struct OffsetRange {
    int lowest = 0;
    int highest = 0;

    /// Padded so that no group of a band spans two nodes.
    int width() const { return highest == 0 ? 1 : (highest - lowest + 4) / 4 * 4; }
};

/// Samples to [offset, node]: the product of the node's kernel with that of node + offset.
Band productBand(BandPool& pool, int nodes, OffsetRange offsets, const std::vector<Taps>& ofNode,
                 const std::vector<Taps>& ofPartner);

/// A spline's nodes to those, half as far apart, of the same spline.
Band subdivisionBand(BandPool& pool, int coarseNodes, int fineNodes);

/// A Gaussian around each sample, which lie whole pixels apart. The border extends outwards.
Band blurBand(BandPool& pool, int pixels, Samples samples, double sigma);

}  // namespace myofield::motion
