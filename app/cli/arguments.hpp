#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "app/cli/command.hpp"
#include "core/base/points.hpp"
#include "core/compute/backend.hpp"

namespace myofield::cli {

struct SlicePoint {
    ImagePoint point;
    int slice = 0;
};

/// A command's parsed words. Whatever is malformed or missing throws a UsageError.
class Arguments {
public:
    /// `words[0]` is the command's name.
    Arguments(const Command& command, int count, char** words);

    const std::vector<std::string>& operands() const { return operands_; }
    bool has(std::string_view flag) const { return !all(flag).empty(); }
    std::vector<std::string> all(std::string_view flag) const;
    /// The last value given.
    std::optional<std::string> text(std::string_view flag) const;
    std::string required(std::string_view flag) const;
    std::optional<int> integer(std::string_view flag) const;
    /// Each value of the flag, as X,Y,SLICE.
    std::vector<SlicePoint> points(std::string_view flag) const;

    /// `defaults` with the given flags applied. A flag of another method is refused.
    ParameterSet parameters(ParameterSet defaults) const;
    int threads() const;
    /// From --backend and --threads.
    Backend backend() const;
    /// The same for one job that would take one core that long. With auto, a GPU is started only if
    /// that pays.
    Backend backendFor(double coreSeconds) const;
    /// Why one of those fell back to the CPU, if it was called and did.
    const std::string& fallbackReason() const { return fallbackReason_; }
    /// Every back end present, unless --backend names one.
    std::vector<Backend> backends() const;

private:
    BackendChoice backendChoice() const;

    std::vector<std::string> operands_;
    std::vector<std::pair<std::string, std::string>> flags_;
    std::vector<std::pair<std::string, std::string>> parameters_;
    mutable std::string fallbackReason_;
};

/// A line of progress or advice, on stderr.
void tell(const std::string& line);

}  // namespace myofield::cli
