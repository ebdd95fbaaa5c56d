#include "core/formats/dicom/protocol.hpp"

#include <dcmtk/dcmdata/dcuid.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/formats/dicom/functional_groups.hpp"

namespace myofield::dicom {
namespace {

/// Balanced cines use 35 to 90 degrees; spoiled ones, tagging, flow and perfusion use 8 to 20.
constexpr double leastBalancedFlipAngle = 25;

bool isNumeral(char letter) {
    return letter >= '0' && letter <= '9';
}

bool namesStress(const Words& words) {
    return words.mention({"stress", " dob", " adeno", " regaden", " dipyrid", " exerc", " ergo",
                          " handgrip", " peak ", " recovery "});
}

/// The words of stress and the doses beside them, so that each stage is a state of its own.
std::string stressStage(const Words& description) {
    if (!namesStress(description)) return {};
    const std::vector<std::string> words = split(description.text(), ' ');
    std::string stage;
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (words[i].empty()) continue;
        const bool dose = i > 0 && isNumeral(words[i].front()) && namesStress(Words(words[i - 1]));
        if (dose || namesStress(Words(words[i]))) stage += words[i];
    }
    return stage;
}

/// Scanners and their operators number breath-holds, and mark the ones that they repeat.
std::string nameWithoutCounters(const Words& description) {
    std::string name;
    for (std::string word : split(description.text(), ' ')) {
        std::erase_if(word, isNumeral);
        const bool marksRepeat = Words(word).mention(
            {" repeat", " rpt ", " rep ", " redo ", " again ", " rescan ", " retake ", " wdh "});
        if (word.size() > 1 && !marksRepeat) name += word;
    }
    return name;
}

/// What the coded attributes say, which outranks the description.
std::string codedContent(const Groups& groups, const Words& imageType, const Words& scanning,
                         const std::string& sequence) {
    DcmItem& dataset = groups.dataset;
    const Words contrast(groups.text(DCM_MRImageFrameTypeSequence, DCM_AcquisitionContrast));
    const auto says = [&](std::initializer_list<std::string_view> terms) {
        return imageType.mention(terms) || contrast.mention(terms);
    };
    const std::string tagging = groups.text(DCM_MRModifierSequence, DCM_Tagging);
    if (says({" tagging "}) || tagging == "GRID" || tagging == "LINE") return "tagging";
    // Siemens adds the encoded velocity to the sequence's name, as in fl2d1_v150in.
    const std::size_t velocity = sequence.find("_v");
    if (says({" flow encoded ", " velocity ", " pca "}) ||
        textOf(dataset, DCM_PhaseContrast) == "YES" ||
        (velocity != std::string::npos && isNumeral(sequence.c_str()[velocity + 2]))) {
        return "flow";
    }
    if (says({" perfusion "})) return "perfusion";
    if (says({" t1 map ", " t2 map ", " t2 star map "})) return "mapping";
    if (scanning.mention({" ir "}) ||
        groups.text(DCM_MRModifierSequence, DCM_InversionRecovery) == "YES") {
        return "inversion recovery";
    }
    return {};
}

std::string describedContent(const Words& words) {
    if (words.mention({" tag", "spamm", " dense ", " senc "})) return "tagging";
    if (words.mention({" qflow", " venc", " pc ", " phase contrast "})) return "flow";
    // A cine may be named after what it follows, as in "cine post perfusion".
    if (words.mention({"cine"})) return {};
    if (words.mention({" flow"})) return "flow";
    if (words.mention({" perf", " first pass "})) return "perfusion";
    if (words.mention(
            {"molli", "sasha", " map", "t1map", "t2map", "t2star", " look locker ", " ti scout"})) {
        return "mapping";
    }
    if (words.mention({" lge ", " mde ", "psir", " late enh", " late gad", " delayed enh"})) {
        return "late enhancement";
    }
    return {};
}

}  // namespace

Words::Words(std::string_view text) : text_(" ") {
    for (const char letter : lowerCase(text)) {
        const bool outsideAscii = static_cast<unsigned char>(letter) > 127;
        if (isNumeral(letter) || (letter >= 'a' && letter <= 'z') || outsideAscii) {
            text_ += letter;
        } else if (text_.back() != ' ') {
            text_ += ' ';
        }
    }
    if (text_.back() != ' ') text_ += ' ';
}

bool Words::mention(std::initializer_list<std::string_view> terms) const {
    return std::ranges::any_of(
        terms, [&](std::string_view term) { return text_.find(term) != std::string::npos; });
}

Protocol protocolOf(const Groups& groups, const std::string& description) {
    DcmItem& dataset = groups.dataset;
    const Words words(description);
    const Words imageType(textOf(dataset, DCM_ImageType));
    const Words scanning(textOf(dataset, DCM_ScanningSequence));
    std::string sequence = textOf(dataset, DCM_SequenceName);
    if (sequence.empty()) sequence = textOf(dataset, DCM_PulseSequenceName);
    const std::string photometric = textOf(dataset, DCM_PhotometricInterpretation);

    Protocol protocol;
    protocol.content = codedContent(groups, imageType, scanning, sequence);
    if (protocol.content.empty()) protocol.content = describedContent(words);
    const std::string stage = stressStage(words) + (imageType.mention({" stress "}) ? "+" : "");
    protocol.stress = !stage.empty();
    protocol.name = nameWithoutCounters(words);
    if (!textOf(dataset, DCM_ContrastBolusAgent).empty()) protocol.name += " with contrast";
    protocol.copy =
        imageType.mention({" derived ", " secondary "}) || !photometric.starts_with("MONO") ||
        textOf(dataset, DCM_SOPClassUID).starts_with(UID_SecondaryCaptureImageStorage) ||
        textOf(dataset, DCM_BurnedInAnnotation) == "YES" ||
        words.mention({"inlinevf", " contour", " overlay", " screen"});

    const DcmTagKey timing = DCM_MRTimingAndRelatedParametersSequence;
    protocol.flipAngle = groups.positive(timing, DCM_FlipAngle).value_or(0);
    protocol.repetitionMs = groups.positive(timing, DCM_RepetitionTime).value_or(0);
    protocol.echoMs = groups.positive(DCM_MREchoSequence, DCM_EffectiveEchoTime)
                          .value_or(positiveNumberOf(dataset, DCM_EchoTime).value_or(0));
    const bool inverted = positiveNumberOf(dataset, DCM_InversionTime).has_value();
    const bool spoiled = Words(textOf(dataset, DCM_SequenceVariant)).mention({" sp "});
    protocol.brightBlood =
        !inverted && !scanning.mention({" se "}) &&
        (protocol.flipAngle == 0 || protocol.flipAngle >= leastBalancedFlipAngle);

    // Siemens ends a sequence's name with counts that may change from slice to slice.
    protocol.kind = join(
        {textOf(dataset, DCM_Modality), scanning.text(),
         sequence.substr(0, sequence.find_first_of("0123456789")), photometric, protocol.content,
         stage, protocol.copy ? "copy" : "", inverted ? "inverted" : "", spoiled ? "spoiled" : ""},
        "|");
    return protocol;
}

}  // namespace myofield::dicom
