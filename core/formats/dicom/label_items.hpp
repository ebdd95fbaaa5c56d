#pragma once

#include <dcmtk/dcmdata/dcdatset.h>

#include "core/base/foreign_labels.hpp"

// What the readers of SEG and RTSTRUCT share.
namespace myofield::dicom {

std::vector<DcmItem*> allItemsOf(DcmItem* parent, const DcmTagKey& sequence);
/// A number that counts from 1, and is not absurd.
std::optional<int> ordinalOf(DcmItem* item, const DcmTagKey& tag);
/// The text of a nested item, which is in the character set of the whole `dataset`.
std::string nestedText(DcmItem& dataset, DcmItem& item, const DcmTagKey& tag);
/// Adds the images that the items of that sequence name to the patch's sources.
void addSources(DcmItem* parent, const DcmTagKey& sequence, LabelPatch& patch);

ForeignLabels readSegmentation(DcmDataset& seg);
ForeignLabels readStructureSet(DcmDataset& set);

}  // namespace myofield::dicom
