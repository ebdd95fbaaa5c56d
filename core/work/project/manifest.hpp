#pragma once

#include "core/work/project/project.hpp"

// The JSON part of a project: all but its two volumes.
namespace myofield::project {

Json toManifest(const Project& project, const std::string& path);
/// Throws an Error for whatever is missing or does not fit the images.
Project fromManifest(const Json& manifest);

}  // namespace myofield::project
