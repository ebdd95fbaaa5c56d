#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>

#include "core/base/stack.hpp"

// Labels as DICOM objects, each a new series in the study of the stack's images. They read the
// first image's file again for the patient and the study. A stack that is not from DICOM gives a
// study of its own, without a patient.
namespace myofield::dicom {

/// What one value of a LabelVolume stands for.
struct Structure {
    std::uint8_t label = 0;
    std::string name;
    std::string snomedCode;
    std::string snomedMeaning;
    std::array<int, 3> rgb{};
};

/// "phase 8 of 20". People read a series's description, so it counts from 1.
std::string phaseTitle(int phase, int phases);

/// The bytes of a binary SEG with a frame for each structure, phase and slice, or for one phase
/// alone. The structures' labels must count up from 1. A `title` takes the phase's place in the
/// series's description.
std::string encodeSegmentation(const Stack& stack, const LabelVolume& labels,
                               std::span<const Structure> structures,
                               std::optional<int> onlyPhase = std::nullopt, std::string title = {});

/// The bytes of an RTSTRUCT of that phase.
std::string encodeStructureSet(const Stack& stack, const LabelVolume& labels,
                               std::span<const Structure> structures, int phase,
                               std::string title = {});

}  // namespace myofield::dicom
