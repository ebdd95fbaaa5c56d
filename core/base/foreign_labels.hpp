#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/geometry.hpp"
#include "core/base/volume.hpp"

namespace myofield {

/// A DICOM image that labels were drawn on.
struct ReferencedImage {
    std::string uid;
    std::vector<int> frames;  ///< zero-based; empty for all that the file has
    auto operator<=>(const ReferencedImage&) const = default;
};

/// The labelled part of one frame of a file, or else one closed contour.
struct LabelPatch {
    Image<std::uint16_t> values;  ///< the file's own numbers
    PixelIndex corner;            ///< of `values` within the frame

    bool located = false;  ///< whether the next three are known
    PatientPoint origin;   ///< the frame's first pixel
    Vector3 xStep;         ///< from a pixel to the next
    Vector3 yStep;
    double thicknessMm = 1;  ///< of the slab that the frame stands for

    std::vector<PatientPoint> contour;  ///< in place of all the above; one within another is a hole
    int contourValue = 0;

    std::optional<int> slice;  ///< in a file that is an array
    int phase = 0;             ///< among the file's own
    std::optional<double> triggerMs;
    /// If it says. Some programs list every image at the frame's position, whatever its phase.
    std::vector<ReferencedImage> sources;
};

/// What a segment is, in a terminology such as SNOMED CT.
struct SegmentCode {
    std::string value;
    std::string meaning;
    bool operator==(const SegmentCode&) const = default;
};

/// Labels as another program numbered and laid them out, before they are placed on a stack.
struct ForeignLabels {
    Extent extent;                     ///< `slices` is 0 unless the file is an array
    std::optional<Geometry> geometry;  ///< of an array
    bool stackPhases = false;  ///< whether its phases are numbered as those of the images are
    std::string patientId;
    std::string studyUid;
    /// The values that occur, with whatever the file calls them.
    std::map<int, std::string> names;
    std::map<int, SegmentCode> codes;
    std::vector<LabelPatch> patches;

    /// Adds the patch with the labelled part of `frame` as its values, unless that is blank.
    void add(LabelPatch patch, const Image<std::uint16_t>& frame);
    /// The same for a frame of an array, which lies where `geometry` says.
    void addSlice(int slice, int phase, const Image<std::uint16_t>& frame);
    /// Adds a patch that has a contour, unless that encloses nothing.
    void addContour(LabelPatch patch);

    bool holdsContours() const { return !patches.empty() && !patches.front().contour.empty(); }
    /// "LVM (Left ventricle myocardium)"; empty for a value that is only a number.
    std::string title(int value) const;
};

/// A stored sample as a label, or an Error if it is no whole number from 0 to 65535.
std::uint16_t wholeLabel(double value);

}  // namespace myofield
