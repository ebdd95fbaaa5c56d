#pragma once

#include "core/methods/motion/banded.hpp"
#include "core/methods/motion/field.hpp"

// Changes to a solved field, made on its own lattice so that it is saved and exported as any other.
// The field must be a spline in plane, and its part for the slice must not be empty.
namespace myofield::motion {

/// A point of the fixed slice whose destination is known from elsewhere.
struct Landmark {
    ImagePoint point;
    double weight = 1;
};

/// Bends fields so that they carry landmarks to their destinations, by least squares. The change is
/// smooth, and fades out within a few nodes. One fit serves all fields on that lattice.
class LandmarkFit {
public:
    LandmarkFit(const Lattice& lattice, std::vector<Landmark> landmarks);
    void apply(std::span<const ImagePoint> destinations, Field& field, int slice) const;

private:
    /// Calls `visit(node within the box, the spline's weight)` for each node near a landmark.
    template <class Visit>
    void forNodesOf(std::size_t landmark, Visit visit) const;

    std::vector<Landmark> landmarks_;
    std::vector<std::array<Taps, 2>> taps_;
    Region box_;  ///< of the nodes that may change
    BandedMatrix matrix_{0, 0};
};

/// Moves the nodes around any pixel of `region` that folds, by as little as undoes the fold.
/// Returns whether there was one.
bool unfold(Field& field, int slice, Region region);

}  // namespace myofield::motion
