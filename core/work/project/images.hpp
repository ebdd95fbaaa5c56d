#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/stack.hpp"

namespace myofield::project {

/// How a project knows its images again.
struct ImageReference {
    Extent extent;
    std::string pixelDigest;
    std::string uidDigest;  ///< of every frame's SOP instance UID; empty unless DICOM
    std::string firstUid;   ///< the first frame's
    /// The absolute path of the folder or file that was opened. In a stored project, a part that
    /// names the patient is a `*`.
    std::string input;
    std::string relativeInput;   ///< from the project's folder; set when a project is read
    std::uint64_t fileSize = 0;  ///< 0 for a folder
    /// The patient's names and ID, in lower case. They are never stored.
    std::vector<std::string> privateWords;
};

std::vector<std::string> privateWordsOf(const Subject& subject);

/// It reads every pixel, so keep the result rather than asking at each save.
ImageReference referTo(const Stack& stack, const std::string& input);

/// `path`, with a `*` for each part that holds one of the private words.
std::string withoutPrivateParts(const std::string& path, const ImageReference& images);

/// Whether the sizes agree, and either the UIDs or the pixels.
bool sameImages(const ImageReference& images, const Stack& stack);
std::optional<int> findStack(const ImageReference& images, const Study& study);

struct FoundImages {
    Study study;
    int stack = 0;
    std::string input;
};

/// Loads the images from where they were. Failing that, it searches for a few seconds around that
/// place and around the project. Nothing means that the user has to say where they are.
std::optional<FoundImages> findImages(const ImageReference& images, const std::string& projectPath,
                                      const LoadProgress& progress = {});

}  // namespace myofield::project
