#pragma once

#include <optional>
#include <vector>

#include "core/base/volume.hpp"
#include "core/methods/motion/lattice.hpp"

namespace myofield::motion {

/// A displacement in pixels, and in slices along z.
struct Shift {
    double x = 0;
    double y = 0;
    double z = 0;
};

/// A field at every pixel of one slice, in the units of Shift. `z` is empty for a field in plane.
struct SliceField {
    Image<float> x;
    Image<float> y;
    Image<float> z;
};

/// The same for every slice.
struct DenseField {
    Volume<float> x;
    Volume<float> y;
    Volume<float> z;
};

/// The motion between two volumes, kept as lattice parameters. It lies on the fixed grid: the
/// tissue at p in the fixed volume is at p + u(p) in the moving one.
struct Field {
    Extent extent;  ///< of the fixed volume
    Lattice lattice;
    /// The parameters of each slice, or in 3D of the one volume. An empty part does not move.
    std::vector<std::vector<float>> parts;

    Shift at(ImagePoint point, int slice) const;
    /// Where the tissue at `point` of the fixed slice has gone, within the slice's plane.
    ImagePoint carry(ImagePoint point, int slice) const;
    /// The point that carry() takes to `point`; the nearest found, where the field folds.
    ImagePoint carryBack(ImagePoint point, int slice) const;

    /// A fraction of a millisecond: cheap enough to call for each frame shown.
    SliceField slice(int index) const;
    DenseField dense(int threads = 1) const;

    bool operator==(const Field&) const = default;
};

}  // namespace myofield::motion
