#include "core/work/report/pdf/notes.hpp"

#include <cctype>
#include <map>

#include "core/base/text.hpp"

namespace myofield::report {
namespace {

std::string counted(std::size_t count, const char* noun) {
    return concat(count, " ", noun, count == 1 ? "" : "s");
}

std::string orDash(const std::string& text) {
    return text.empty() ? "–" : text;
}

/// DICOM's "Family^Given^Middle" as "Family, Given Middle".
std::string displayName(const std::string& name) {
    std::vector<std::string> parts = split(name, '^');
    std::erase(parts, "");
    if (parts.size() > 1) parts[0] += ',';
    return join(parts, " ");
}

std::string displayDate(const std::string& date) {
    if (date.size() != 8 || date.find_first_not_of("0123456789") != std::string::npos) return date;
    return concat(date.substr(0, 4), "-", date.substr(4, 2), "-", date.substr(6));
}

/// "1–3, 7" for phases 0, 1, 2 and 6.
std::string phaseRanges(std::vector<int> phases) {
    std::sort(phases.begin(), phases.end());
    std::vector<std::string> ranges;
    for (std::size_t first = 0, last = 0; first < phases.size(); first = ++last) {
        while (last + 1 < phases.size() && phases[last + 1] <= phases[last] + 1) ++last;
        ranges.push_back(
            concat(phases[first] + 1, last > first ? concat("–", phases[last] + 1) : ""));
    }
    return concat(phases.size() > 1 ? "phases " : "phase ", join(ranges, ", "));
}

std::string sentence(std::string text) {
    if (text.empty()) return text;
    text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
    return text.ends_with('.') ? text : text + '.';
}

}  // namespace

std::vector<Note> subjectNotes(const Report& report) {
    const Stack& stack = *report.stack;
    const study::Measures& measures = report.measures;
    std::vector<std::string> body;
    if (measures.heightCm) body.push_back(fixed(*measures.heightCm, 0) + " cm");
    if (measures.weightKg)
        body.push_back(fixed(*measures.weightKg, *measures.weightKg < 20 ? 1 : 0) + " kg");
    if (measures.bsaM2) body.push_back(fixed(*measures.bsaM2, 2) + " m²");
    std::vector<std::string> person;
    if (const auto age = report.patient.ageYears)
        person.push_back(fixed(*age, *age < 2 ? 1 : 0) + " years");
    if (!report.patient.sex.empty()) person.push_back(sexName(report.patient.sex));
    const Spacing spacing = stack.geometry.spacing;
    // No-break spaces keep the voxel's size on one line.
    const std::string voxel = join(
        {fixed(spacing.x, 2), "×", fixed(spacing.y, 2), "×", fixed(spacing.z, 1), "mm"}, "\u00a0");
    return {
        {"Patient", orDash(displayName(stack.subject.patientName))},
        {"Patient ID", orDash(stack.subject.patientId)},
        {"Age, sex", orDash(join(person, ", "))},
        {"Height, weight, BSA", orDash(join(body, ", "))},
        {"Study date", orDash(displayDate(stack.subject.studyDate))},
        // Images that are not DICOM are described by their file's name, which no result may hold.
        {"Series", orDash(stack.sources.empty() ? "" : stack.description)},
        {"Images", concat(counted(stack.pixels.slices(), "slice"), " × ",
                          counted(stack.pixels.phases(), "phase"), ", ", voxel)},
        {"Heart rate", measures.heartRateBpm ? fixed(*measures.heartRateBpm, 0) + " bpm" : "–"},
    };
}

std::vector<Note> conventionNotes(const Report& report) {
    const study::Measures& measures = report.measures;
    const bool beats = measures.edPhase != measures.esPhase;
    std::vector<Note> notes{
        {"Volumes",
         concat("Each slice's area times its distance to its neighbours, summed. The LV runs "
                "from slice ",
                measures.baseSlice + 1, " (base) to slice ", measures.apexSlice + 1,
                " (apex), and the RV from slice ", measures.rvBaseSlice + 1,
                ". Slices and phases are counted from 1.")},
        {"Phases", concat("End-diastole (ED) is phase ", measures.edPhase + 1,
                          beats ? concat(" and end-systole (ES) phase ", measures.esPhase + 1) : "",
                          ", for both ventricles.")},
        {"Papillary muscles",
         measures.papillary == study::Papillary::Cavity
             ? "Counted as cavity, with the trabeculae; not part of the mass."
             : "Counted as myocardium in the LV, by their signal; not part of its volumes."},
        {"Mass and index",
         concat("Myocardial volume at ED × ", study::myocardiumGramsPerMl,
                " g/ml. Indexed values are per m² of body surface (BSA), by Mosteller's formula.")},
        {"Segments",
         "The AHA's 16, turned by the anterior RV insertion and seen from the apex: anterior at "
         "the top, septum on the left, base outermost. Thickness is along rays from the cavity's "
         "centre."},
    };
    if (report.strain) {
        std::vector<std::string> excluded;
        for (const int slice : report.strain->excludedSlices) excluded.push_back(concat(slice + 1));
        notes.push_back(
            {"Strain",
             concat("Change in length over the length at ED, tracked within each slice; peaks of "
                    "means over the wall. Wall that opens or leaves its slice is left out. The "
                    "RV's is "
                    "circumferential, along its free wall. Twist is the apex's turn against the "
                    "base's, "
                    "anticlockwise as seen from the apex. Values differ between programs.",
                    excluded.empty()
                        ? ""
                        : concat(" Slices excluded by the reader: ", join(excluded, ", "), "."))});
    }
    if (!report.unusable.empty()) {
        notes.clear();  // they explain figures that are not given
    } else {
        notes.push_back({"Reference ranges", rangesNote(measures, report.patient)});
    }
    if (report.unusable.empty() && (report.review.lvEfInterval || report.review.rvEfInterval)) {
        notes.push_back({"Intervals",
                         "The range beside an ejection fraction holds an expert's value nine times "
                         "in ten. It narrows as frames are reviewed."});
    }
    std::string contours = concat("Source: ", report.madeBy, ". ");
    if (report.importedFrames > 0)
        contours += concat(counted(report.importedFrames, "frame"), " imported. ");
    contours += report.correctedFrames == 0
                    ? "None was corrected by the reader."
                    : concat(counted(report.correctedFrames, "frame"), " corrected by the reader.");
    if (report.carriedFrames > 0)
        contours +=
            concat(" ", counted(report.carriedFrames, "frame"), " carried from a neighbour.");
    notes.push_back({"Contours", contours});
    return notes;
}

std::vector<Note> cautionNotes(const Report& report) {
    std::vector<Note> notes;
    notes.reserve(report.warnings.size());
    for (const std::string& warning : report.warnings)
        notes.push_back({"Warning", sentence(warning)});
    // Each slice of a ventricle has one note, in the place of its most important flag.
    std::vector<std::string> topics;
    std::map<std::string, std::map<std::string, std::vector<int>>> flags;
    for (const analysis::Flag& flag : report.review.flags) {
        const std::string topic =
            concat(infoOf(flag.structure).name, ", slice ", flag.frame.slice + 1);
        if (!flags.contains(topic)) topics.push_back(topic);
        auto& reasons = flags[topic];
        for (const std::string& reason : flag.reasons) reasons[reason].push_back(flag.frame.phase);
    }
    for (const std::string& topic : topics) {
        std::vector<std::string> sentences;
        for (const auto& [reason, phases] : flags[topic]) {
            sentences.push_back(sentence(concat(reason, " (", phaseRanges(phases), ")")));
        }
        notes.push_back({topic, join(sentences, " ")});
    }
    return notes;
}

std::string cautionSummary(const Report& report) {
    std::vector<std::string> parts;
    const std::size_t flags = report.review.flags.size();
    if (flags > 0) parts.push_back(counted(flags, "flag"));
    if (!report.warnings.empty()) parts.push_back(counted(report.warnings.size(), "warning"));
    if (parts.empty()) return {};
    return concat("This study has ", join(parts, " and "),
                  ": see “Flags and warnings” before relying on these figures.");
}

}  // namespace myofield::report
