#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/geometry.hpp"
#include "core/base/volume.hpp"

// The AHA's 16 segments of the left ventricle: 1 to 6 basal, 7 to 12 mid and 13 to 16 apical. Each
// ring starts at the anterior wall and runs through the septum.
namespace myofield {

inline constexpr int segmentCount = 16;

/// "basal anteroseptal" for 2.
std::string segmentName(int segment);

/// How the segments lie in one phase of a short-axis stack.
struct SegmentLayout {
    struct Slice {
        int ring = -1;  ///< 0 basal, 1 mid, 2 apical; -1 without a cavity and a wall
        ImagePoint centre;
    };

    std::vector<Slice> slices;
    Spacing spacing;
    bool baseFirst = true;     ///< whether slices ascend from the base to the apex
    bool seenFromApex = true;  ///< the ring then runs anticlockwise on the screen
    /// Of the anterior RV insertion, in radians from +x towards +y.
    double insertionAngle = 0;
    /// What had to be assumed.
    std::vector<std::string> warnings;

    /// 1 to 16, by the direction from the slice's centre; 0 in a slice without a ring.
    int segmentAt(ImagePoint point, int slice) const;
};

/// Only slices from `baseSlice` to `apexSlice` count. The base is at the wider end of the cavity,
/// unless both are given.
SegmentLayout layOutSegments(const LabelVolume& labels, int phase, const Geometry& geometry,
                             std::optional<int> baseSlice = std::nullopt,
                             std::optional<int> apexSlice = std::nullopt, int threads = 1);

/// [x, y, slice]: the segment of each myocardial voxel of that phase, and 0 elsewhere.
LabelVolume assignSegments(const LabelVolume& labels, int phase, const SegmentLayout& layout);

}  // namespace myofield
