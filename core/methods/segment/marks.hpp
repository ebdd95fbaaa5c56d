#pragma once

#include <vector>

#include "core/base/image.hpp"
#include "core/base/points.hpp"

namespace myofield {

/// Something that the user drew on one frame, kept as geometry.
struct Mark {
    enum class Kind {
        Seed,     ///< one point inside the object
        Outline,  ///< a closed contour to start from
        Grow,     ///< a brush stroke that belongs to the object
        KeepOut,  ///< a brush stroke that does not
    };

    Kind kind = Kind::Seed;
    int slice = 0;
    int phase = 0;
    std::vector<ImagePoint> points;
    double radiusMm = 0;  ///< of a brush

    bool operator==(const Mark&) const = default;
};

/// What is known about the object in one slice, as pixels. Each image is empty if there is none.
struct SliceHints {
    std::vector<ImagePoint> seeds;
    Mask start;
    Mask grow;  ///< where strokes overlap, the later one holds
    Mask keepOut;
    Image<float> probability;  ///< 0 to 1; one half says nothing

    /// Whether anything says where to begin.
    bool seeded() const { return !seeds.empty() || !start.empty() || !grow.empty(); }
};

}  // namespace myofield
