#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "core/base/stack.hpp"

// Folders and files are often named after the patient, so a project knows its images by digests.
namespace myofield::project {

/// How a project knows a stack again.
struct ImageReference {
    Extent extent;
    std::string pixelDigest;
    std::string uidDigest;       ///< of every frame's SOP instance UID; empty unless DICOM
    std::string firstUidDigest;  ///< of the first frame's
    bool operator==(const ImageReference&) const = default;
};

/// Where a project last saw the folder or file that was opened. Each part of a path is "..", the
/// short digest of a name, or "*" for any name.
struct ImagePlace {
    std::string absolute;
    std::string relative;        ///< from the project's folder
    std::uint64_t fileSize = 0;  ///< 0 for a folder
};

/// Sixteen hexadecimal digits. Projects store it, so it must never change.
std::string digestOf(std::string_view bytes);

/// It reads every pixel.
ImageReference referTo(const Stack& stack);
/// Some that were worked out ahead, by the stacks that they refer to.
using KnownReferences = std::map<std::shared_ptr<const Stack>, ImageReference>;
/// Whether the sizes agree, and either the UIDs or the pixels.
bool sameImages(const ImageReference& images, const Stack& stack);

/// `path` with each name as a digest of that many digits. Four are enough to tell a folder from its
/// neighbours, and too few to give its name away.
std::string digestsOfPath(const std::string& path, std::size_t digits = 4);
ImagePlace placeOf(const std::string& input, const std::string& projectPath);

/// A model file's path in a form that cannot be read; "auto" and "none" stay as they are.
std::string hiddenPath(const std::string& model);
/// The reverse, by looking through the folders on the way. Empty if the file is gone.
std::string revealedPath(const std::string& model);

struct FoundImages {
    Study study;
    std::string input;
};

/// Loads the input that holds those images from where it was. Failing that, it searches for a few
/// seconds around that place and around the project. Nothing means that the user has to say where.
std::optional<FoundImages> findImages(const ImageReference& images, const ImagePlace& place,
                                      const std::string& projectPath,
                                      const LoadProgress& progress = {});

}  // namespace myofield::project
