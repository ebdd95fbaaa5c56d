#pragma once

#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcitem.h>

#include <initializer_list>
#include <string>
#include <utility>

#include "core/base/stack.hpp"

class DcmFileFormat;

// What the writers of DICOM files share. Whatever DCMTK refuses is an Error.
namespace myofield::dicom {

/// A decimal string, which may have 16 characters at most.
std::string decimal(double value);
std::string decimals(Vector3 v);
std::string orientationText(const Geometry& geometry);
std::string pixelSpacingText(const Geometry& geometry);

using Attributes = std::initializer_list<std::pair<DcmTagKey, std::string>>;

void put(DcmItem& item, const DcmTagKey& tag, const std::string& value);
void putAll(DcmItem& item, Attributes attributes);
/// Adds an item to the end of that sequence, which is made if need be.
DcmItem& addItem(DcmItem& parent, const DcmTagKey& sequence, Attributes attributes = {});
void addCode(DcmItem& parent, const DcmTagKey& sequence, const char* scheme,
             const std::string& value, const std::string& meaning);

/// A random UID.
std::string newUid();
/// The start of UIDs that follow from the stack's contents, under the root that is open to all.
std::string uidRootOf(const Stack& stack);

std::string encodeFile(DcmFileFormat& file, E_TransferSyntax syntax);

}  // namespace myofield::dicom
