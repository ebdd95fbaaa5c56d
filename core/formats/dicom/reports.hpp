#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/base/stack.hpp"

// A report as DICOM objects, each a new series in the study of the stack's images.
namespace myofield::dicom {

/// A term of a coding scheme.
struct Code {
    const char* scheme;
    const char* value;
    std::string meaning;
};

struct Measurement {
    Code name;
    double value = 0;
    const char* unit = "";  ///< in UCUM
    /// What qualifies it, such as the point in the cycle: a name and a value each.
    std::vector<std::pair<Code, Code>> modifiers;
};

/// What was measured of one structure.
struct MeasurementGroup {
    std::string title;
    std::optional<Code> site;
    std::vector<Measurement> measurements;
};

/// Its text is UTF-8, without control characters.
struct MeasurementReport {
    std::vector<MeasurementGroup> groups;
    std::vector<std::string> comments;
    std::vector<int> phases;  ///< those whose images were measured
    std::string reader;       ///< may be empty
    bool reviewed = false;
};

/// The bytes of a structured report that follows TID 1500.
std::string encodeStructuredReport(const Stack& stack, const MeasurementReport& report);

/// The bytes of an Encapsulated PDF object that holds `pdf`.
std::string encapsulatePdf(const Stack& stack, const std::string& pdf);

}  // namespace myofield::dicom
