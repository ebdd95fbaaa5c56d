#pragma once

#include "core/work/work.hpp"

// Every change to a stack's labels and flags. Each is whole or, if it throws, nothing. A change at
// ED or ES pins that phase in the settings, so that it cannot hop to one that was not corrected.
namespace myofield::work {

/// A copy of that frame's labels; blank if there are none.
Mask labelsAt(const Work& work, FrameIndex frame);

/// Takes the labels and doubts of work::analyse(), wherever the work does not keep its own.
void takeAnalysis(Work& work, const analysis::Result& result);

/// Takes the structures that `labels` holds anywhere, in those phases. Their flags are found
/// afresh, unless they count as `reviewed`.
void takeImport(Work& work, const LabelVolume& labels, std::span<const int> phases,
                std::vector<std::string> warnings, bool reviewed, int threads);

/// A person's change to one structure, as it is in `labels`. The RV gives way to the LV.
void correct(Work& work, StructureFrame at, MaskView labels);
/// Paints with a Grow mark, erases with a KeepOut mark, or draws the contour afresh with an
/// Outline.
void draw(Work& work, Label label, const Mark& mark);
void remove(Work& work, StructureFrame at);
/// Keeps the stroke, and solves its frame again under it on `images`. Before there are any labels,
/// it only waits for the analysis.
void addStroke(Work& work, const analysis::Stroke& stroke, std::shared_ptr<const Stack> images);

enum class Reach { NextPhases, WholeCycle, NextSlices };

struct Carried {
    StructureFrame source;
    std::vector<FrameIndex> targets;
    std::vector<Mask> labels;  ///< of each target
};

/// Fits one structure to the neighbours in which no person has drawn it, and changes nothing.
Carried carry(const Work& work, StructureFrame source, Reach reach, const Backend& backend);
void takeCarried(Work& work, const Carried& carried);

/// Accepts that structure's flag in the frame, and those of its slice in the phases other than ED
/// and ES: these two make the figures, so each needs a look of its own.
void accept(Work& work, StructureFrame at);
bool isOn(const analysis::Stroke& stroke, StructureFrame at);
/// Lets the next analysis solve it afresh, without its strokes.
void release(Work& work, StructureFrame at);

}  // namespace myofield::work
