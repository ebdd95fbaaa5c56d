#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "core/base/stack.hpp"
#include "core/formats/dicom/pixels.hpp"
#include "core/formats/dicom/protocol.hpp"

namespace myofield::dicom {

/// What the frames of one file share.
struct ImageFile {
    FrameSource source;
    Subject subject;
    std::string description;
    std::string date;  ///< as Stack has it
    Protocol protocol;
    double seriesNumber = 0;
    double instanceNumber = 0;
    bool inverted = false;
    StoredPixels pixels;
};

/// The ways in which scanners mark a frame's place in the heartbeat, best first.
enum PhaseMark { TriggerTimeMs, VendorPhase, TemporalPosition, PhaseMarkCount };

/// One image.
struct Frame {
    std::shared_ptr<const ImageFile> file;
    int index = 0;          ///< within the file
    std::string component;  ///< "phase", "real" or "imaginary"; empty for magnitude
    double echo = 1;

    bool located = false;  ///< whether it has a position and an orientation
    PatientPoint origin;
    Vector3 xDirection{1, 0, 0};
    Vector3 yDirection{0, 1, 0};
    std::optional<double> sliceLocation;  ///< a last resort, where positions are lost
    bool calibrated = false;              ///< whether it gives its pixel spacing
    Spacing spacing;                      ///< z is only what the header claims
    double thicknessMm = 0;               ///< 0 if unknown
    std::string_view repair;              ///< a warning, if a lost value was found elsewhere

    std::array<std::optional<double>, PhaseMarkCount> phaseMarks;
    int declaredPhases = 0;
    std::optional<double> heartRateBpm;
    double acquiredAt = 0;  ///< in seconds, from as much of the date and time as is known
    double acquisitionNumber = 0;

    double slope = 1;
    double intercept = 0;

    const Extent& extent() const { return file->pixels.layout.extent; }
    ImageGrid grid() const {
        return {extent().columns, extent().rows, spacing, origin, xDirection, yDirection};
    }
    /// Greater for a frame that was acquired later.
    auto acquisitionOrder() const {
        return std::tuple(acquiredAt, file->seriesNumber, acquisitionNumber, file->instanceNumber,
                          index);
    }
};

using FrameList = std::vector<const Frame*>;

}  // namespace myofield::dicom
