#pragma once

#include "core/work/exports/exports.hpp"

namespace myofield::exports {

struct ProjectRequest : Request {
    std::string images;  ///< the folder or file where they were found
};

/// The labels and settings of a .myofield file, with its images. Those are loaded from `images`,
/// or else looked for. Without `content` it takes the whole heart, or the mask if there is none.
ProjectRequest requestFor(const std::string& projectPath, const std::string& images = {},
                          std::optional<Content> content = std::nullopt);

}  // namespace myofield::exports
