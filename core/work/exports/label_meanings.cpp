#include "core/work/exports/label_meanings.hpp"

#include <algorithm>
#include <cctype>

#include "core/base/structures.hpp"
#include "core/base/text.hpp"

namespace myofield::exports {
namespace {

struct Meaning {
    bool recognised = false;
    /// Nothing for a part of a ventricle, such as a scar, which only the user can assign.
    std::optional<Label> label;
};

Meaning meaningOfWords(const std::string& name) {
    std::string words = ' ' + lowerCase(name) + ' ';
    for (char& letter : words) {
        if (std::isalpha(static_cast<unsigned char>(letter)) == 0) letter = ' ';
    }
    const auto says = [&](std::initializer_list<std::string_view> parts) {
        return std::ranges::any_of(
            parts, [&](auto part) { return words.find(part) != std::string::npos; });
    };
    if (says({"scar", "infarct", "fibros", " lge ", " mvo ", "reflow", "edema", "thromb", " pap",
              "trabec", "outflow", " lvot ", " rvot "})) {
        return {true};
    }
    if (says({"atri", " la ", " ra ", "aort", "pulmonary", "pericard", " fat ", "vena ",
              "background"})) {
        return {true, Background};
    }
    const bool ventricle = says({"ventri"});
    const bool right = says({" rv", "rvendo", "rvepi"}) || (ventricle && says({"right"}));
    // An epicardial segment holds the cavity too, which lies over it.
    if (says({"myo", "epi ", "epicard", "wall", " lvm ", " rvm ", "muscle"})) {
        return {true, right ? Background : LvMyocardium};
    }
    if (right) return {true, RvCavity};
    if (says({" lv", " endo", "endocard"}) || (ventricle && says({"left"})))
        return {true, LvCavity};
    return {};
}

/// By its value where that is known, since its text may be in any language.
Meaning meaningOfCode(const SegmentCode& code) {
    for (const LabelInfo& info : labelTable) {
        if (code.value == info.code) return {true, info.label};
    }
    // The same in the older SNOMED RT, and "Myocardium" in both.
    if (code.value == "T-32500") return {true, RvCavity};
    if (code.value == "T-32600") return {true, LvCavity};
    if (code.value == "T-32620" || code.value == "T-32400" || code.value == "74281007")
        return {true, LvMyocardium};
    return meaningOfWords(code.meaning);
}

Meaning meaningOfValue(const ForeignLabels& file, int value) {
    const Meaning named = meaningOfWords(file.names.at(value));
    const auto code = file.codes.find(value);
    if (code == file.codes.end()) return named;
    // A code that several segments share does not tell them apart. DICOM's own list of cardiac
    // segments has "Left ventricle" but no myocardium, so both often carry that.
    const auto sharers = std::ranges::count_if(
        file.codes, [&](const auto& other) { return other.second == code->second; });
    const Meaning coded = meaningOfCode(code->second);
    if (sharers > 1 && (named.recognised || sharers == std::ssize(file.names))) return named;
    return coded.recognised ? coded : named;
}

}  // namespace

StatedMapping statedMapping(const ForeignLabels& file) {
    StatedMapping stated{.byNumber = true};
    for (const auto& [value, name] : file.names) {
        const Meaning meaning = meaningOfValue(file, value);
        if (meaning.recognised) stated.byNumber = false;
        if (meaning.label) stated.mapping[value] = *meaning.label;
    }
    for (const Label label : {RvCavity, LvMyocardium, LvCavity}) {
        if (stated.byNumber && file.names.contains(label)) stated.mapping[label] = label;
    }
    return stated;
}

}  // namespace myofield::exports
