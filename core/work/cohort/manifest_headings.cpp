#include "core/work/cohort/manifest_headings.hpp"

#include <glib.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <memory>
#include <vector>

#include "core/base/text.hpp"

namespace myofield::cohort {
namespace {

using Units = std::map<std::string, double>;

struct KnownColumn {
    std::string name;
    /// Its other names, parted by commas, from the most fitting group to the least.
    std::vector<std::string> aliases;
    Units units;
    std::string needUnit;  ///< abbreviations that mean something else without one
};

const std::vector<KnownColumn>& knownColumns() {
    static const Units counts{{"phase", 1}, {"frame", 1}, {"index", 1}, {"idx", 1}};
    static const std::vector<KnownColumn> columns{
        {"path",
         {"input,folder,directory,dir,file,file name,file path,study path,study folder,"
          "dicom folder,dicom path,input path",
          "dicom dir,folder path,image path,scan path"}},
        {"id",
         {"study id,case id", "scan id,exam id",
          "subject id,subject,subj id,participant id,participant,pseudonym,record id,eid",
          "patient id,patient,pat id"}},
        {"labels", {"labels path,labels file,label path,label file,segmentation"}},
        {"stack"},
        {"lv"},
        {"lv_x"},
        {"lv_y"},
        {"lv_slice"},
        {"rv"},
        {"rv_x"},
        {"rv_y"},
        {"rv_slice"},
        {"ed_phase", {"ed,ed phase,ed frame,end diastole,end diastolic"}, counts},
        {"es_phase", {"es,es phase,es frame,end systole,end systolic"}, counts},
        {"base_slice", {"base,basal slice"}},
        {"rv_base_slice", {"rv base,rv basal slice"}},
        {"apex_slice", {"apex,apical slice"}},
        {"height_cm",
         {"height,body height,patient height,patient size"},
         {{"cm", 1}, {"m", 100}, {"mm", 0.1}, {"in", 2.54}, {"inch", 2.54}, {"inches", 2.54}},
         "ht"},
        {"weight_kg",
         {"weight,body weight,patient weight"},
         {{"kg", 1}, {"kgs", 1}, {"g", 0.001}, {"lb", 0.45359237}, {"lbs", 0.45359237}},
         "wt"},
        {"heart_rate_bpm",
         {"heart rate,hr"},
         {{"bpm", 1}, {"/min", 1}, {"1/min", 1}, {"beats/min", 1}}}};
    return columns;
}

std::string headingKey(const std::string& heading) {
    std::string key = lowerCase(plainForm(heading));
    std::erase_if(key, [](char c) {
        return std::string_view(" \t\n_-.:*()[]").find(c) != std::string_view::npos;
    });
    return key;
}

const std::map<std::string, Heading>& headingsByKey() {
    static const std::map<std::string, Heading> headings = [] {
        std::map<std::string, Heading> all;
        for (const KnownColumn& column : knownColumns()) {
            all[headingKey(column.name)] = {column.name, 0, 1};
            const auto addWithUnits = [&](const std::string& name, int rank) {
                for (const auto& [unit, scale] : column.units) {
                    for (const char* joint : {"", "in", ",", "/"}) {
                        all.emplace(concat(headingKey(name), joint, unit),
                                    Heading{column.name, rank, scale});
                    }
                }
            };
            int rank = 0;
            for (const std::string& group : column.aliases) {
                ++rank;
                for (const std::string& name : split(group, ',')) {
                    all.emplace(headingKey(name), Heading{column.name, rank});
                    addWithUnits(name, rank);
                }
            }
            if (!column.needUnit.empty()) addWithUnits(column.needUnit, rank);
        }
        return all;
    }();
    return headings;
}

/// Whether one letter is added, dropped or changed, or two neighbours are swapped.
bool differsByOneSlip(std::string_view a, std::string_view b) {
    const auto trim = [&](auto letter, auto drop) {
        while (!a.empty() && !b.empty() && letter(a) == letter(b)) drop(a), drop(b);
    };
    trim([](auto text) { return text.front(); }, [](auto& text) { text.remove_prefix(1); });
    trim([](auto text) { return text.back(); }, [](auto& text) { text.remove_suffix(1); });
    return (a.size() <= 1 && b.size() <= 1) ||
           (a.size() == 2 && b.size() == 2 && a[0] == b[1] && a[1] == b[0]);
}

/// In lower case. A capital after a small letter starts a word, as in "TrialID".
std::vector<std::string> headingWords(const std::string& heading) {
    std::string spaced;
    unsigned char before = ' ';
    for (const unsigned char letter : heading) {
        if (std::islower(before) != 0 && std::isupper(letter) != 0) spaced += ' ';
        spaced += std::isalnum(letter) != 0 || letter > 127 ? static_cast<char>(letter) : ' ';
        before = letter;
    }
    std::vector<std::string> words = split(lowerCase(spaced), ' ');
    std::erase(words, "");
    return words;
}

}  // namespace

std::string plainForm(const std::string& text) {
    const std::unique_ptr<char, decltype(&g_free)> plain(
        g_utf8_normalize(text.c_str(), -1, G_NORMALIZE_NFKC), g_free);
    return plain ? plain.get() : text;
}

std::optional<Heading> knownHeading(const std::string& text) {
    const auto found = headingsByKey().find(headingKey(text));
    if (found == headingsByKey().end()) return std::nullopt;
    return found->second;
}

std::optional<double> unitScale(const std::string& column, const std::string& unit) {
    const Units& units = std::ranges::find(knownColumns(), column, &KnownColumn::name)->units;
    const auto found = units.find(lowerCase(unit));
    if (found == units.end()) return std::nullopt;
    return found->second;
}

std::optional<std::string> misnamedColumn(const std::string& text) {
    const std::string plain = plainForm(text);
    const std::optional<Heading> bare = knownHeading(plain.substr(0, plain.find_first_of("([")));
    if (bare && bare->column != "lv" && bare->column != "rv") return bare->column;
    // Shorter names lie too near to other words. A letter after a name is no slip: "weight_z".
    const std::string key = headingKey(text);
    for (const char* name :
         {"height", "height_cm", "weight", "weight_kg", "heart_rate", "heart_rate_bpm", "ed_phase",
          "es_phase", "base_slice", "apex_slice", "subject_id", "study_id", "patient_id"}) {
        const std::string known = headingKey(name);
        const bool suffixed = key.size() > known.size() && key.starts_with(known);
        if (!suffixed && differsByOneSlip(key, known)) {
            return headingsByKey().at(known).column;
        }
    }
    return std::nullopt;
}

std::optional<std::string> recalledColumn(const std::string& text) {
    static const std::map<std::string, std::string> columns{{"id", "id"},
                                                            {"identifier", "id"},
                                                            {"code", "id"},
                                                            {"name", "id"},
                                                            {"mrn", "id"},
                                                            {"case", "id"},
                                                            {"study", "id"},
                                                            {"subject", "id"},
                                                            {"participant", "id"},
                                                            {"patient", "id"},
                                                            {"accession", "id"},
                                                            {"height", "height_cm"},
                                                            {"ht", "height_cm"},
                                                            {"weight", "weight_kg"},
                                                            {"wt", "weight_kg"},
                                                            {"hr", "heart_rate_bpm"},
                                                            {"pulse", "heart_rate_bpm"},
                                                            {"bpm", "heart_rate_bpm"},
                                                            {"ed", "ed_phase"},
                                                            {"es", "es_phase"}};
    // "Patient age" is no id: what a column holds is in its last word, but for "number" and the
    // like.
    std::vector<std::string> words = headingWords(text);
    std::erase_if(words, [](const std::string& word) {
        return word == "number" || word == "no" || word == "nr";
    });
    for (const std::string& word : words) {
        const auto found = columns.find(word);
        if (found != columns.end() && (found->second != "id" || &word == &words.back())) {
            return found->second;
        }
    }
    return std::nullopt;
}

}  // namespace myofield::cohort
