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
};

/// The DICOM image that one frame came from.
struct FrameSource {
    std::string file;
    std::string sopClassUid;
    std::string sopInstanceUid;
    std::string seriesUid;
    int frame = 0;  ///< zero-based, within a multi-frame file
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

/// Hears the share of a load that is done, from 0 to 1. Returning false abandons the load with an
/// Error. Calls never overlap, but may come from any thread.
using LoadProgress = std::function<bool(double)>;

}  // namespace myofield
