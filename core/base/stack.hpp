#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/geometry.hpp"
#include "core/base/volume.hpp"

namespace myofield {

enum class CardiacView { Unknown, ShortAxis, LongAxis };

/// Who and what was scanned, in UTF-8. Empty for inputs other than DICOM.
struct Subject {
    std::string patientName;
    std::string patientId;
    std::string studyUid;
    std::string studyDate;
    std::optional<double> heightCm;
    std::optional<double> weightKg;
    std::string sex;                 ///< "F", "M" or "O", as DICOM writes it; empty if unknown
    std::optional<double> ageYears;  ///< at the time of the exam
};

/// The DICOM image that one frame came from.
struct FrameSource {
    std::string file;
    std::string sopClassUid;
    std::string sopInstanceUid;
    std::string seriesUid;
    int frame = 0;         ///< zero-based, within a multi-frame file
    std::string studyUid;  ///< may differ from the subject's, where a stack spans two studies
    ImageGrid grid;        ///< the image's own size and place
    /// Whether the stack's frame was interpolated from this image, because their grids differ.
    /// Otherwise the two agree pixel for pixel.
    bool resampled = false;
};

/// Slices x phases of one view, after rescale. Every pixel is finite.
struct Stack {
    Volume<float> pixels;
    Geometry geometry;
    std::string description;
    std::vector<std::string> warnings;
    CardiacView view = CardiacView::Unknown;
    bool inverted = false;             ///< MONOCHROME1: show low values as bright
    std::vector<double> phaseTimesMs;  ///< empty if unknown
    std::optional<double> heartRateBpm;
    Subject subject;
    std::vector<FrameSource> sources;  ///< at phase * slices + slice; empty unless DICOM
    /// Why volumes and function cannot be measured on this stack, a sentence for each cause.
    /// They are not repeated in `warnings`.
    std::vector<std::string> unusable;
    std::string date;  ///< of the exam, as YYYY-MM-DD; empty if unknown or invalid
    int exam = 0;      ///< shared by the stacks of one visit of one patient, within a Study
};

struct SkippedFile {
    std::string file;
    std::string reason;
};

/// Everything found in one input. The default stack comes first.
struct Study {
    std::vector<std::shared_ptr<const Stack>> stacks;
    std::vector<SkippedFile> skipped;
};

/// The index of each exam's default stack, in ascending order. There are several where the input
/// holds several patients or visits.
std::vector<int> defaultStacks(const Study& study);

/// Hears the share of a load that is done, from 0 to 1. Returning false abandons the load with an
/// Error. Calls never overlap, but may come from any thread.
using LoadProgress = std::function<bool(double)>;

}  // namespace myofield
