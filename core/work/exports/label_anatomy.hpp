#pragma once

#include <array>
#include <optional>

#include "core/base/stack.hpp"

// What labels are and where they belong, judged from the labels and the images alone.
namespace myofield::exports {

/// For each of our labels, what it turns out to be.
using Relabelling = std::array<Label, 4>;
inline constexpr Relabelling asLabelled{Background, RvCavity, LvMyocardium, LvCavity};

/// Finds the LV cavity as what the wall encloses, or among fewer labels by their shapes. It answers
/// `asLabelled` unless the anatomy clearly speaks against that, and nothing if it does, but no
/// other numbering makes a heart either. `labels` are one phase on the stack's grid.
std::optional<Relabelling> labelsByAnatomy(const LabelVolume& labels, const Stack& stack);

/// The phase whose edges lie on the borders of those labels: 0, unless another is clearly better.
int bestFittingPhase(const LabelVolume& labels, const Stack& stack);

}  // namespace myofield::exports
