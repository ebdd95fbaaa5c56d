#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/json.hpp"

// What `bench` records: objects with a name, variant, backend, size, seconds and device, and
// further fields of each benchmark's own.
namespace myofield::timings {

/// One case of a benchmark, with its measurement on each back end that has one.
struct Case {
    std::string name;
    std::string variant;
    std::string size;
    std::optional<Json> cpu;
    std::optional<Json> gpu;

    /// The CPU's time over the GPU's, if there are both.
    std::optional<double> speedup() const;
};

/// In the order of their first measurement.
std::vector<Case> pairBackends(const std::vector<Json>& measurements);

/// The pixels in a size such as "256x256x12"; none if it is not of that form.
std::optional<double> pixelCount(std::string size);

/// A line for each measurement, and a column for each field that any of them has.
std::string measurementsCsv(const std::vector<Json>& measurements);

}  // namespace myofield::timings
