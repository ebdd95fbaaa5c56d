#pragma once

#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcitem.h>

#include <optional>
#include <string>

// Forgiving readers: what is absent, empty or malformed gives nothing.
namespace myofield::dicom {

/// All of the values, joined by backslashes, without padding. It is cut at maxTextBytes.
std::string textOf(DcmItem& item, const DcmTagKey& tag);
/// Text in the dataset's character set, as UTF-8. What cannot be converted becomes '?'.
std::string unicodeOf(DcmItem& dataset, const DcmTagKey& tag);

/// A finite number, whichever way it is stored.
std::optional<double> numberOf(DcmItem& item, const DcmTagKey& tag, unsigned index = 0);
std::optional<double> positiveNumberOf(DcmItem& item, const DcmTagKey& tag, unsigned index = 0);
/// The number at (group, xx`element`), where xx is the block that `creator` has reserved.
std::optional<double> privateNumberOf(DcmItem& item, Uint16 group, Uint16 element,
                                      const char* creator);

/// The first item of a sequence, or null.
DcmItem* itemOf(DcmItem* parent, const DcmTagKey& sequence);

}  // namespace myofield::dicom
