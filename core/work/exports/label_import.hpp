#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/foreign_labels.hpp"
#include "core/base/stack.hpp"

// Another program's labels, brought onto a stack to be corrected and measured.
namespace myofield::exports {

/// A NIfTI or NRRD file, a DICOM SEG or RTSTRUCT or a folder of them, or our CSV of contours, with
/// at least one label. Every Error names the file.
ForeignLabels readForeignLabels(const std::string& path);

/// From a file's values to ours. Background drops a value.
using LabelMapping = std::map<int, Label>;

/// By the codes of the segments, else their names, else their numbers and the anatomy. It leaves
/// out what it does not recognise.
LabelMapping guessMapping(const ForeignLabels& file, const Stack& stack);

/// Whether the file leaves open which phases of the stack its own are.
bool needsPhases(const ForeignLabels& file, const Stack& stack);

struct ImportOptions {
    /// A value that it leaves out is dropped with a warning. If it is empty, it is guessed, and a
    /// value that is not recognised is an Error.
    LabelMapping mapping;
    /// The stack's phase for each of the file's, if needsPhases(). By default a single one goes to
    /// the phase that it fits.
    std::vector<int> phases;
    /// Takes the voxels in their order, whatever the file says of position and patient.
    bool asStored = false;
    /// Trusts the file's positions even where they suggest a wrong header or other images.
    bool resample = false;
};

struct Imported {
    LabelVolume labels;       ///< on the stack's grid
    std::vector<int> phases;  ///< those that the file speaks for, ascending
    std::vector<std::string> warnings;
};

/// Places each voxel by its position in the patient. Labels on another grid are resampled. Where
/// labels overlap, the LV cavity lies over the myocardium, and that over the RV.
Imported placeLabels(const ForeignLabels& file, const Stack& stack, const ImportOptions& options);

}  // namespace myofield::exports
