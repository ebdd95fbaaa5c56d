#pragma once

#include <string>
#include <string_view>

class DcmFileFormat;

namespace myofield::dicom {

/// Registers DCMTK's decoders and silences its log, once. Call it before any other use of DCMTK.
void prepareToolkit();

/// Throws unless DCMTK has its data dictionary, which writing and implicit VR need.
void requireDictionary();

/// How many of a file's first bytes looksLikeDicom() wants.
inline constexpr std::size_t signatureBytes = 132;
bool looksLikeDicom(std::string_view start);

/// Parses a whole file. After an Error, `file` still holds what came before the fault.
void parseFile(const std::string& bytes, DcmFileFormat& file);
/// Parses what it can of a file's `start`, up to and with the size of its image.
void parseOpening(const std::string& start, DcmFileFormat& file);

}  // namespace myofield::dicom
