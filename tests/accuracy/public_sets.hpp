#pragma once

#include "core/heart/analysis/analysis.hpp"

namespace myofield::test {

/// One of Sunnybrook's expert contours.
struct DrawnContour {
    analysis::FrameIndex frame;
    bool outer = false;
    Contour points;
};

struct Patient {
    std::string name;
    std::shared_ptr<const Stack> stack;  ///< for ACDC, ED and ES as two phases
    LabelVolume labels;                  ///< for Sunnybrook, its contours filled
    std::vector<DrawnContour> contours;
};

// Each is read once, and is empty without the data.
/// The 20 patients whose numbers are multiples of 5. Nothing is trained or tuned on them.
const std::vector<Patient>& acdcPatients();
const std::vector<Patient>& sunnybrookPatients();

/// The pixel farthest inside a label, where a reader would click in a crescent.
std::optional<ImagePoint> deepestPoint(MaskView labels, Label label);

/// With a click in each cavity that has labels, in the middle one of the labelled slices.
analysis::Request clickedRequest(const Patient& patient);

/// Prints a row of the accuracy table.
void printRow(const std::string& what, const std::string& figures);

}  // namespace myofield::test
