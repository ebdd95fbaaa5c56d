#pragma once

#include <dcmtk/dcmdata/dcdatset.h>
#include <dcmtk/dcmdata/dcfilefo.h>

#include <string>
#include <vector>

#include "core/base/stack.hpp"

namespace myofield::dicom {

/// The images that a result was drawn on.
class SourceImages {
public:
    /// Reads the first of them in the stack's own study again. `stack` must outlive this.
    explicit SourceImages(const Stack& stack);

    /// Fills in the patient, the study, the frame of reference and the equipment, and gives the
    /// result a new series and instance. A date or the like that is invalid is left empty.
    void describeResult(DcmItem& result);
    /// The same for a report, which has a date of its content and no frame of reference.
    void describeDocument(DcmItem& document);
    /// The first image's attributes; none for a stack that is not from DICOM.
    DcmItem& header() { return *first_.getDataset(); }

    /// Null where the image has no UID to refer to.
    const FrameSource* at(int slice, int phase) const;
    /// Those of the phases from `first` to `last`, series by series, and each frame once.
    std::vector<std::vector<const FrameSource*>> bySeries(int first, int last) const;
    /// Whether the image belongs to another study than the result.
    bool inOtherStudy(const FrameSource& source);
    /// Adds an item that names the image, and its frame if the file has several.
    DcmItem& refer(DcmItem& parent, const DcmTagKey& sequence, const FrameSource& source) const;

private:
    const Stack& stack_;
    DcmFileFormat first_;
    bool multiFrame_ = false;
};

/// Adds an item to that sequence for each file that holds some of the frames.
void addInstances(DcmItem& parent, const DcmTagKey& sequence,
                  const std::vector<const FrameSource*>& frames);

/// Rewrites the text that describeResult() copied, and declares the result's text to be UTF-8.
void convertHeaderToUtf8(DcmItem& result);

}  // namespace myofield::dicom
