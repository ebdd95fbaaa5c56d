#pragma once

#include "core/methods/motion/banded.hpp"
#include "core/methods/motion/field.hpp"
#include "core/methods/motion/solver/band.hpp"

// Changes to a solved field, made on its own lattice so that it is saved and exported as any other.
// The lattice must be a spline in plane. `part` is the parameters of one slice, and is not empty.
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
    /// How some destinations pull at the nodes.
    using Pulls = BandedMatrix::Sides;

    LandmarkFit() = default;
    LandmarkFit(const Lattice& lattice, std::vector<Landmark> landmarks);
    /// `destinations` are the same landmarks, in the same order, where they have gone.
    Pulls pullsTowards(std::span<const Landmark> destinations) const;
    void apply(Pulls pulls, std::span<float> part) const;

private:
    /// The nodes that reach a landmark.
    struct Support {
        int corner = 0;  ///< the first of them, within the box
        int columns = 0;
        int rows = 0;
        std::array<std::array<float, 4>, 4> weights{};  ///< of the spline, by row and column
    };

    void addToMatrix(const Support& support, float weight);

    Lattice lattice_;
    std::vector<Landmark> landmarks_;
    std::vector<Support> supports_;
    Region box_;  ///< of the nodes that may change
    BandedMatrix matrix_{0, 0};
};

/// Finds and undoes the folds within a region, in any field on one lattice.
class Unfolder {
public:
    Unfolder(const Lattice& lattice, Region region);
    /// Moves the nodes around any pixel that folds, by as little as undoes the fold. Returns
    /// whether there was one.
    bool unfold(std::span<float> part) const;

private:
    std::vector<PixelIndex> foldsOf(std::span<const float> part) const;

    // All of these see the lattice through a window on the region and one pixel around it.
    Lattice lattice_;
    Extent window_;
    BandPool bands_;
    std::array<Separable, 2> shifts_;  ///< from the parameters to each pixel's x and y
};

}  // namespace myofield::motion
