#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/geometry.hpp"
#include "core/base/volume.hpp"

namespace myofield {

/// The labelled part of one frame of a file.
struct LabelPatch {
    Image<std::uint16_t> values;  ///< the file's own numbers
    PixelIndex corner;            ///< of `values` within the frame

    bool located = false;  ///< whether the next three are known
    PatientPoint origin;   ///< the frame's first pixel
    Vector3 xStep;         ///< from a pixel to the next
    Vector3 yStep;

    std::optional<int> slice;  ///< in a file that is an array
    int phase = 0;             ///< among the file's own
    std::optional<double> triggerMs;
    std::string sourceUid;           ///< the image that it was drawn on, if it says
    std::optional<int> sourceFrame;  ///< zero-based
};

/// Labels as another program numbered and laid them out, before they are placed on a stack.
struct ForeignLabels {
    Extent extent;                     ///< `slices` is 0 unless the file is an array
    std::optional<Geometry> geometry;  ///< of an array
    std::string patientId;
    /// The values that occur, with whatever the file calls them.
    std::map<int, std::string> names;
    std::vector<LabelPatch> patches;

    /// Adds the patch with the labelled part of `frame` as its values, unless that is blank.
    void add(LabelPatch patch, const Image<std::uint16_t>& frame);
};

}  // namespace myofield
