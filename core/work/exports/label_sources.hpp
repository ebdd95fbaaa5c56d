#pragma once

#include <optional>
#include <vector>

#include "core/base/foreign_labels.hpp"
#include "core/base/stack.hpp"

namespace myofield::exports {

/// What the images that a patch refers to say of its place in a stack.
struct PatchSource {
    std::vector<int> phases;   ///< ascending; empty if it names none of the stack's images
    std::optional<int> slice;  ///< if all that it names lie in one
    /// Whether it names a single image. That may still stand for several phases, in a slice that
    /// has too few.
    bool single = false;
};

/// One for each of the file's patches.
std::vector<PatchSource> sourcesOfPatches(const ForeignLabels& file, const Stack& stack);
bool anySourceKnown(const std::vector<PatchSource>& sources);

/// The stack's phases for each patch: those of its image, else that of its trigger delay, else its
/// own number. Empty if the file leaves them open.
std::vector<std::vector<int>> statedPhases(const ForeignLabels& file, const Stack& stack,
                                           const std::vector<PatchSource>& sources);

}  // namespace myofield::exports
