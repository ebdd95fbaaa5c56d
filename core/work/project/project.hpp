#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/heart/analysis/analysis.hpp"
#include "core/heart/measures/measures.hpp"
#include "core/work/project/images.hpp"

// The .myofield file, as docs/formats.md lays it out.
namespace myofield::project {

inline constexpr int formatVersion = 1;

/// The work on one stack.
struct Project {
    ImageReference images;
    std::vector<Mark> marks;
    LabelVolume mask;    ///< what the marks segmented: on the stack's grid, or empty
    LabelVolume labels;  ///< the whole heart: on the stack's grid, or empty
    std::optional<analysis::Click> lv;
    std::optional<analysis::Click> rv;
    std::vector<analysis::Stroke> strokes;
    std::vector<analysis::FrameIndex> corrected;
    std::vector<analysis::Doubt> doubts;
    study::Settings settings;
    Json parameters = Json::object();  ///< {method: {parameter: value}}
    Json view = Json::object();        ///< the window's own
};

/// Every slice, phase and label of the result fits `images.extent`. A damaged or newer file gives
/// an Error that says so.
Project readProject(const std::string& path);

/// Atomically. It refuses to replace the project of a newer Myofield.
void writeProject(const std::string& path, const Project& project);
/// The bytes of a file at `path`, for an OutputSet.
std::string encodeProject(const std::string& path, const Project& project);

/// Whether a project lies there that a person has worked on, rather than `analyze` alone. A damaged
/// or newer one gives an Error.
bool holdsReadersWork(const std::string& path);

}  // namespace myofield::project
