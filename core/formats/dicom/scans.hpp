#pragma once

#include "core/formats/dicom/planes.hpp"

namespace myofield::dicom {

/// What one series holds on one grid: a whole stack, a single breath-hold or something between.
struct Scan {
    std::vector<Plane> planes;
    int phases = 1;  ///< in most of its planes; 1 for stills

    const Frame& first() const { return *planes.front().frames.front(); }
};

/// Fills in the pixel sizes and positions that other attributes of the same series still give.
void repairPlacements(std::vector<Frame>& frames);

/// Splits frames by patient, date, kind and component, since no stack may mix those. A frame that
/// was copied in twice appears once.
std::vector<FrameList> splitByKind(const std::vector<Frame>& frames);

/// The scans among frames of one kind, in the order of acquisition. Series that each hold one
/// phase of a cine come back as one scan.
std::vector<Scan> scansOf(const FrameList& frames);

/// Throws if an input would give that many stacks.
void checkStackCount(std::size_t count);

}  // namespace myofield::dicom
