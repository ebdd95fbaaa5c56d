#include "core/formats/dicom/label_readers.hpp"

#include <dcmtk/dcmdata/dcfilefo.h>
#include <dcmtk/dcmdata/dcsequen.h>

#include "core/base/error.hpp"
#include "core/formats/dicom/container.hpp"
#include "core/formats/dicom/header.hpp"
#include "core/formats/dicom/label_items.hpp"
#include "core/formats/dicom/limits.hpp"
#include "core/formats/dicom/tags.hpp"
#include "core/formats/dicom/toolkit.hpp"
#include "core/formats/dicom/writing.hpp"

namespace myofield::dicom {
namespace {

/// Nothing for any other kind of object.
std::optional<ForeignLabels> labelsInDataset(DcmDataset& dataset) {
    const bool seg = dataset.tagExists(DCM_SegmentationType);
    if (!seg && !dataset.tagExists(DCM_ROIContourSequence)) return std::nullopt;
    ForeignLabels labels = seg ? readSegmentation(dataset) : readStructureSet(dataset);
    labels.patientId = unicodeOf(dataset, DCM_PatientID);
    labels.studyUid = textOf(dataset, DCM_StudyInstanceUID);
    return labels;
}

void mergeLabels(ForeignLabels part, ForeignLabels& all) {
    if (part.holdsContours() != all.holdsContours()) fail("the folder holds both SEG and RTSTRUCT");
    if (part.patientId != all.patientId) fail("the folder holds labels of several patient IDs");
    for (const auto& [value, name] : part.names) {
        if (all.names.emplace(value, name).first->second == name) continue;
        fail("its label ", value, " is '", name, "', but '", all.names[value], "' in another file");
    }
    all.codes.merge(part.codes);
    if (part.extent.onePhase() != all.extent.onePhase()) all.extent.columns = all.extent.rows = 0;
    all.extent.phases = std::max(all.extent.phases, part.extent.phases);
    std::ranges::move(part.patches, std::back_inserter(all.patches));
}

}  // namespace

std::vector<DcmItem*> allItemsOf(DcmItem* parent, const DcmTagKey& sequence) {
    std::vector<DcmItem*> items;
    DcmSequenceOfItems* found = nullptr;
    if (parent == nullptr || parent->findAndGetSequence(sequence, found).bad()) return items;
    for (DcmObject* item = nullptr; (item = found->nextInContainer(item)) != nullptr;) {
        items.push_back(static_cast<DcmItem*>(item));
    }
    return items;
}

std::optional<int> ordinalOf(DcmItem* item, const DcmTagKey& tag) {
    const double number = item != nullptr ? numberOf(*item, tag).value_or(0) : 0;
    if (number < 1 || number > UINT16_MAX) return std::nullopt;
    return static_cast<int>(number);
}

std::string nestedText(DcmItem& dataset, DcmItem& item, const DcmTagKey& tag) {
    put(item, DCM_SpecificCharacterSet, textOf(dataset, DCM_SpecificCharacterSet));
    return unicodeOf(item, tag);
}

void addSources(DcmItem* parent, const DcmTagKey& sequence, LabelPatch& patch) {
    for (DcmItem* item : allItemsOf(parent, sequence)) {
        ReferencedImage image{textOf(*item, DCM_ReferencedSOPInstanceUID)};
        for (const std::string& text : split(textOf(*item, DCM_ReferencedFrameNumber), '\\')) {
            const double number = parseNumber(text).value_or(0);
            if (number >= 1 && number <= UINT16_MAX)
                image.frames.push_back(static_cast<int>(number) - 1);
        }
        patch.sources.push_back(std::move(image));
    }
}

ForeignLabels readLabels(const std::string& bytes) {
    prepareToolkit();
    DcmFileFormat file;
    parseFile(bytes, file);
    if (std::optional<ForeignLabels> labels = labelsInDataset(*file.getDataset()))
        return std::move(*labels);
    fail("it is ", otherContent(*file.getDataset()).value_or("an image"),
         ", not a DICOM SEG or RTSTRUCT");
}

ForeignLabels readLabelFolder(const std::string& path) {
    prepareToolkit();
    const std::unique_ptr<Container> folder = openFolder(path);
    ForeignLabels all;
    // Two versions of the same labels would be united without a word.
    std::map<std::pair<int, std::vector<ReferencedImage>>, std::string> fileOfLabel;
    for (const Container::Entry& entry : folder->entries()) {
        if (entry.bytes > maxFileBytes || !looksLikeDicom(folder->read(entry, signatureBytes)))
            continue;
        withContext(entry.name, [&] {
            DcmFileFormat file;
            parseFile(folder->read(entry, entry.bytes), file);
            std::optional<ForeignLabels> part = labelsInDataset(*file.getDataset());
            if (!part || part->patches.empty()) return;
            for (const LabelPatch& patch : part->patches) {
                const int value =
                    patch.values.empty() ? patch.contourValue : std::ranges::max(patch.values);
                const std::string& owner =
                    fileOfLabel.emplace(std::pair(value, patch.sources), entry.name).first->second;
                if (owner != entry.name) fail("it labels the same images as ", owner, ": keep one");
            }
            if (all.patches.empty()) {
                all = std::move(*part);
            } else {
                mergeLabels(std::move(*part), all);
            }
        });
    }
    if (all.patches.empty()) fail("it holds no DICOM SEG or RTSTRUCT with labels");
    return all;
}

}  // namespace myofield::dicom
