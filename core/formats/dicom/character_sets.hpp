#pragma once

#include <optional>
#include <string>

namespace myofield::dicom {

/// Text in the character sets that a SpecificCharacterSet attribute `declared`, as UTF-8. Nothing
/// if the set is unknown or the text is not valid in it. Undeclared text is UTF-8, or else Latin-1.
std::optional<std::string> toUtf8(const std::string& text, const std::string& declared);

/// The reverse, for ASCII and for a set of single bytes that is declared alone. Nothing otherwise,
/// or if the set lacks a letter.
std::optional<std::string> fromUtf8(const std::string& text, const std::string& declared);

}  // namespace myofield::dicom
