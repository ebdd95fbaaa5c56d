#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/base/geometry.hpp"
#include "core/base/volume.hpp"

// CSV text, for writeFile or an OutputSet.
namespace myofield::io {

/// One line with its CR LF. A cell that a spreadsheet would run as a formula gets a leading
/// apostrophe; plain numbers, negative ones too, stay as they are.
std::string csvLine(const std::vector<std::string>& cells);

/// The outlines of one structure in one frame.
struct FrameContours {
    std::string structure;
    int slice = 0;
    int phase = 0;
    std::vector<Contour> contours;
};

/// Of whole-heart labels: "lv_endocardium", "lv_epicardium" and "rv_endocardium".
std::vector<FrameContours> heartContours(const LabelVolume& labels);
/// Of whatever is not zero, as "mask".
std::vector<FrameContours> maskContours(const LabelVolume& mask);

/// A line for each point, in pixels and in patient space (LPS, mm).
std::string contoursCsv(std::span<const FrameContours> frames, const Geometry& geometry);

}  // namespace myofield::io
