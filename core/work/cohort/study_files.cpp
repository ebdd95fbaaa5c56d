#include "core/work/cohort/study_files.hpp"

#include <sys/stat.h>

#include <filesystem>
#include <set>

#include "core/base/text.hpp"
#include "core/work/cohort/names.hpp"
#include "core/work/cohort/results_folder.hpp"

namespace myofield::cohort {
namespace {

struct FileWalk {
    const std::string& root;
    const std::function<bool(const StudyFile&)>& visit;
    /// Each folder is entered once, however many links lead to it.
    std::set<std::pair<dev_t, ino_t>> entered;

    bool enter(const std::string& name) {
        const std::string path = root + name;
        struct stat status {};
        if (::stat(path.c_str(), &status) != 0) return true;
        if (S_ISREG(status.st_mode)) {
            return visit({name, static_cast<std::uint64_t>(status.st_size), status.st_mtime});
        }
        if (!entered.emplace(status.st_dev, status.st_ino).second || holdsResults(path)) {
            return true;
        }
        std::set<std::string> children;
        std::error_code unreadable;
        for (const auto& child : std::filesystem::directory_iterator(path, unreadable)) {
            children.insert(child.path().filename());
        }
        return std::all_of(children.begin(), children.end(), [&](const std::string& child) {
            return isLitter(child) || enter(concat(name, '/', child));
        });
    }
};

}  // namespace

bool isLitter(const std::string& name) {
    static const std::set<std::string> litter{"__MACOSX",    "lost+found",
                                              "Thumbs.db",   "$RECYCLE.BIN",
                                              "desktop.ini", "System Volume Information"};
    return name.starts_with('.') || litter.contains(name);
}

void visitStudyFiles(const std::string& path, const std::function<bool(const StudyFile&)>& visit) {
    FileWalk{path, visit}.enter("");
}

std::string choicesText(const Entry& entry) {
    std::vector<std::string> choices;
    const auto addClick = [&](const char* name, const std::optional<analysis::Click>& at) {
        if (at) choices.push_back(concat(name, ' ', at->point.x, ',', at->point.y, ',', at->slice));
    };
    const auto add = [&](const char* name, const auto& value) {
        if (value) choices.push_back(concat(name, ' ', *value));
    };
    if (entry.stack != 0) choices.push_back(concat("stack ", entry.stack));
    addClick("lv", entry.lv);
    addClick("rv", entry.rv);
    add("ed_phase", entry.settings.edPhase);
    add("es_phase", entry.settings.esPhase);
    add("base_slice", entry.settings.baseSlice);
    add("apex_slice", entry.settings.apexSlice);
    add("height_cm", entry.settings.heightCm);
    add("weight_kg", entry.settings.weightKg);
    add("heart_rate_bpm", entry.settings.heartRateBpm);
    return join(choices, ", ");
}

std::string fingerprint(const Entry& entry) {
    constexpr std::size_t longestListing = 32 << 20;  // of more files than a study may have
    std::string listing = concat(entry.given, '\n', choicesText(entry));
    const std::filesystem::path input = entry.input;
    const bool index = lowerCase(input.filename().string()) == "dicomdir";  // stands for its folder
    visitStudyFiles(index ? input.parent_path() : input, [&](const StudyFile& file) {
        listing += concat('\n', file.name, '\n', file.bytes, ' ', file.changedSeconds);
        return listing.size() < longestListing;
    });
    return checksumText(listing);
}

}  // namespace myofield::cohort
