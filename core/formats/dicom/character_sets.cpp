#include "core/formats/dicom/character_sets.hpp"

#include <dcmtk/ofstd/ofchrenc.h>

#include <algorithm>
#include <string_view>

// DCMTK 3.6.7 converts neither the Japanese sets, nor Latin-9, nor an ISO 2022 set that is declared
// alone. So the escape sequences of PS3.3 C.12.1.1.2 are followed here, and iconv does the rest.
namespace myofield::dicom {
namespace {

struct CharacterSet {
    std::string_view number;  ///< as in "ISO_IR 100" and "ISO 2022 IR 100"
    std::string_view escape;  ///< what follows ESC to switch to it
    const char* encoding;     ///< iconv's name
    bool upper = true;        ///< whether it takes the bytes from 128 up, or those below
    int width = 1;            ///< in bytes
    const char* prefix = "";  ///< what EUC-JP puts before each of its characters
};

constexpr CharacterSet characterSets[] = {{"6", "(B", "ASCII", false},
                                          {"14", "(J", "ASCII", false},
                                          {"87", "$B", "EUC-JP", false, 2},
                                          {"159", "$(D", "EUC-JP", false, 2, "\x8f"},
                                          {"13", ")I", "EUC-JP", true, 1, "\x8e"},
                                          {"149", "$)C", "EUC-KR", true, 2},
                                          {"58", "$)A", "GB2312", true, 2},
                                          {"100", "-A", "ISO-8859-1"},
                                          {"101", "-B", "ISO-8859-2"},
                                          {"109", "-C", "ISO-8859-3"},
                                          {"110", "-D", "ISO-8859-4"},
                                          {"144", "-L", "ISO-8859-5"},
                                          {"127", "-G", "ISO-8859-6"},
                                          {"126", "-F", "ISO-8859-7"},
                                          {"138", "-H", "ISO-8859-8"},
                                          {"148", "-M", "ISO-8859-9"},
                                          {"203", "-b", "ISO-8859-15"},
                                          {"166", "-T", "TIS-620"}};

std::optional<std::string> recoded(const std::string& text, const char* from,
                                   const char* to = "UTF-8") {
    OFCharacterEncoding converter;
    OFString result;
    if (converter.selectEncoding(from, to).bad() ||
        converter.convertString(text.data(), text.size(), result).bad()) {
        return std::nullopt;
    }
    return std::string(result.c_str());
}

/// The set of the upper bytes at the start of a text. Null if none is declared.
const CharacterSet* firstUpperSet(std::string_view declared) {
    while (!declared.empty()) {
        const std::string_view term = declared.substr(0, declared.find('\\'));
        for (const CharacterSet& set : characterSets) {
            if (set.upper && set.number == term.substr(term.find_last_of(" _") + 1)) return &set;
        }
        declared.remove_prefix(std::min(term.size() + 1, declared.size()));
    }
    return nullptr;
}

std::optional<std::string> followEscapes(std::string_view text, const CharacterSet* initial) {
    const CharacterSet* lower = characterSets;
    const CharacterSet* upper = initial;
    std::string result;
    while (!text.empty()) {
        if (text.starts_with('\x1b')) {
            text.remove_prefix(1);
            const CharacterSet* next = std::ranges::find_if(
                characterSets,
                [&](const CharacterSet& set) { return text.starts_with(set.escape); });
            if (next == std::end(characterSets)) return std::nullopt;
            (next->upper ? upper : lower) = next;
            text.remove_prefix(next->escape.size());
            continue;
        }
        const CharacterSet* set = (text.front() & 0x80) != 0 ? upper : lower;
        if (set == nullptr) return std::nullopt;
        if (!set->upper && (set->width == 1 || text.front() == ' ')) {
            // Each part of a name starts afresh.
            const bool delimiter = std::string_view("^=\\").find(text.front()) != std::string::npos;
            if (delimiter && initial != nullptr) upper = initial;
            result += text.front();
            text.remove_prefix(1);
            continue;
        }
        std::string bytes(text.substr(0, set->width));
        text.remove_prefix(bytes.size());
        for (char& byte : bytes) byte = static_cast<char>(byte | 0x80);
        const std::optional<std::string> letter = recoded(set->prefix + bytes, set->encoding);
        if (!letter) return std::nullopt;
        result += *letter;
    }
    return result;
}

}  // namespace

std::optional<std::string> toUtf8(const std::string& text, const std::string& declared) {
    if (declared == "ISO_IR 192") return recoded(text, "UTF-8");
    if (declared == "GB18030" || declared == "GBK") return recoded(text, "GB18030");
    if (!declared.empty() || text.find('\x1b') != std::string::npos) {
        return followEscapes(text, firstUpperSet(declared));
    }
    const std::optional<std::string> unchanged = recoded(text, "UTF-8");
    return unchanged ? unchanged : recoded(text, "ISO-8859-1");
}

std::optional<std::string> fromUtf8(const std::string& text, const std::string& declared) {
    if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return text;
    const CharacterSet* set = firstUpperSet(declared);
    const bool simple = set != nullptr && set->width == 1 && *set->prefix == '\0' &&
                        declared.find('\\') == std::string::npos;
    return simple ? recoded(text, "UTF-8", set->encoding) : std::nullopt;
}

}  // namespace myofield::dicom
