#pragma once

#include <complex>

#include "core/heart/longaxis/naming.hpp"

namespace myofield::longaxis {

/// Millimetres in a view that is turned upright. The real part runs across the LV, away from the
/// septum or the anterior wall, and the imaginary part runs towards the base.
using Place = std::complex<double>;
using Path = std::vector<Place>;

inline double along(Place offset, Place direction) {
    return (offset * std::conj(direction)).real() / std::abs(direction);
}

double lengthOf(const Path& path);
/// `count` points at even steps along it.
Path evenlySpaced(const Path& path, int count);
/// Each pass averages every point but the two ends with its neighbours.
Path smoothed(Path path, int passes);
/// The median of each coordinate.
Place medianOf(const Path& places);

/// A view in those coordinates.
class Upright {
public:
    Upright(const View& view, const HeartAxes& axes);

    int phases() const { return stack_.pixels.phases(); }
    const ImageGrid& grid() const { return grid_; }
    ImagePoint toImage(Place place) const;
    Place toPlace(ImagePoint point) const;
    Line toImage(const Path& path) const;
    float signal(Place place, int phase) const;

    /// 0 for muscle and 1 for blood, once their signals are set.
    double tone(Place place, int phase) const {
        return (signal(place, phase) - muscle) / (blood[phase] - muscle);
    }

    double muscle = 0;
    std::vector<double> blood;  ///< by phase, since flow changes it

private:
    const Stack& stack_;
    int slice_;
    ImageGrid grid_;
    ImagePoint origin_;
    Place across_;  ///< in millimetres along the image's axes
    Place toBase_;
};

/// Where one short-axis slice's contours cross the view. Side 0 is the septal or anterior one.
struct Crossing {
    std::array<Place, 2> endocardium;
    std::array<Place, 2> epicardium;  ///< at the endocardium where no wall is labelled
    std::optional<Place> rvFreeWall;

    Place middle() const { return (endocardium[0] + endocardium[1]) / 2.0; }
    double thicknessMm(int side) const {
        return std::abs(epicardium.at(side) - endocardium.at(side));
    }
};

/// For each phase of the view, from the apex to the base.
using Crossings = std::vector<std::vector<Crossing>>;

Crossings findCrossings(const Upright& view, const Geometry& geometry, const LabelVolume& labels);

/// Moves the crossings sideways on to the view's own wall, since it was taken in another
/// breath-hold, and sets the view's signals from them. Returns false if they show no bright cavity
/// within a dark wall.
bool alignCrossings(Crossings& crossings, Upright& view);

}  // namespace myofield::longaxis
