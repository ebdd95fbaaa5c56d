#pragma once

#include "core/heart/analysis/heart.hpp"
#include "core/methods/wall/searcher.hpp"

namespace myofield::analysis {

/// A search for the LV's walls in one frame.
struct LeftSearch {
    FrameIndex at;
    /// What is found goes here, unless the frame is corrected; null for no search. It starts from
    /// this model's walls, or without any from the expected ones.
    FrameModel* model = nullptr;
    wall::Guide guide;                        ///< the frame's strokes become its belief
    const wall::Walls* firstPhase = nullptr;  ///< of the same slice
};

/// Runs the searches in one batch. With `alsoAfresh`, each has a rival that starts from the
/// expected centre alone.
void searchLeft(const Heart& heart, std::span<const LeftSearch> searches, bool alsoAfresh,
                wall::Searcher& searcher);

/// Null beyond the stack or the ventricle. The phase wraps round.
const wall::Walls* wallsAt(const Heart& heart, int slice, int phase);

/// The walls of `last`, one slice nearer the apex, where they keep narrowing.
wall::Walls narrowed(const Heart& heart, const wall::Walls& last, const wall::Walls* before);

}  // namespace myofield::analysis
