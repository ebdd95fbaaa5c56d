#include "core/formats/dicom/tags.hpp"

#include <dcmtk/dcmdata/dcelem.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>

#include "core/base/printable.hpp"
#include "core/base/text.hpp"
#include "core/formats/dicom/character_sets.hpp"
#include "core/formats/dicom/limits.hpp"

namespace myofield::dicom {
namespace {

/// Stops where the tag would stand. DCMTK's own search reads on to the end, and allocates.
DcmElement* elementOf(DcmItem& item, const DcmTagKey& tag) {
    for (DcmObject* object = item.nextInContainer(nullptr); object != nullptr;
         object = item.nextInContainer(object)) {
        if (object->getTag() < tag) continue;
        return object->getTag() == tag ? static_cast<DcmElement*>(object) : nullptr;
    }
    return nullptr;
}

bool isPlainLetter(char letter) {
    return letter >= ' ' && letter <= '~';
}

}  // namespace

std::string textOf(DcmItem& item, const DcmTagKey& tag) {
    DcmElement* element = elementOf(item, tag);
    if (element == nullptr) return {};
    OFString text;
    if (element->getLengthField() <= maxTextBytes) {
        element->getOFStringArray(text);
    } else if (char* whole = nullptr; element->getString(whole).good() && whole != nullptr) {
        text.assign(whole, ::strnlen(whole, maxTextBytes));
    }
    return text.c_str();
}

std::string unicodeOf(DcmItem& dataset, const DcmTagKey& tag) {
    std::string text = textOf(dataset, tag);
    if (std::all_of(text.begin(), text.end(), isPlainLetter)) return text;
    if (const std::optional<std::string> converted =
            toUtf8(text, textOf(dataset, DCM_SpecificCharacterSet))) {
        return printable(*converted);
    }
    std::replace_if(text.begin(), text.end(), std::not_fn(isPlainLetter), '?');
    return text;
}

std::optional<double> numberOf(DcmItem& item, const DcmTagKey& tag, unsigned index) {
    OFString text;
    DcmElement* element = elementOf(item, tag);
    if (element == nullptr || element->getOFString(text, index).bad()) return std::nullopt;
    const std::optional<double> value = parseNumber(text.c_str());
    constexpr double beyondAnyMeaning = 1e15;  // keeps every product of two within a float
    return value && std::abs(*value) < beyondAnyMeaning ? value : std::nullopt;
}

std::optional<double> positiveNumberOf(DcmItem& item, const DcmTagKey& tag, unsigned index) {
    const std::optional<double> value = numberOf(item, tag, index);
    return value && *value > 1e-6 ? value : std::nullopt;
}

std::optional<double> privateNumberOf(DcmItem& item, Uint16 group, Uint16 element,
                                      const char* creator) {
    for (DcmObject* object = item.nextInContainer(nullptr);
         object != nullptr && object->getGTag() <= group; object = item.nextInContainer(object)) {
        if (object->getGTag() != group || !object->getTag().isPrivateReservation()) continue;
        OFString name;
        static_cast<DcmElement*>(object)->getOFString(name, 0);
        if (lowerCase(name.c_str()) == lowerCase(creator)) {
            return numberOf(item, {group, static_cast<Uint16>(object->getETag() << 8 | element)});
        }
    }
    return std::nullopt;
}

DcmItem* itemOf(DcmItem* parent, const DcmTagKey& sequence) {
    DcmItem* item = nullptr;
    if (parent != nullptr) parent->findAndGetSequenceItem(sequence, item, 0);
    return item;
}

}  // namespace myofield::dicom
