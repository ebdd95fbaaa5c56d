#include "core/work/cohort/study_files.hpp"

#include <sys/stat.h>

#include <filesystem>
#include <set>

#include "core/base/text.hpp"
#include "core/formats/files/guard.hpp"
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
            // Not the device's number, which differs from node to node of a cluster.
            return visit({name, static_cast<std::uint64_t>(status.st_size),
                          concat(status.st_ino, ' ', status.st_mtime, ' ', status.st_ctime, '.',
                                 status.st_ctim.tv_nsec)});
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

/// Of a line for each of the entry's files, with its name, its size and what `describe` says of it.
std::string listingChecksum(
    const Entry& entry,
    const std::function<std::string(const std::string&, const StudyFile&)>& describe) {
    constexpr std::size_t longestListing = 32 << 20;  // of more files than a study may have
    const std::filesystem::path input = std::filesystem::absolute(entry.input);
    const bool index = lowerCase(input.filename().string()) == "dicomdir";  // stands for its folder
    std::string listing;
    for (const std::string& path : {(index ? input.parent_path() : input).string(), entry.labels}) {
        listing += path.empty() ? "" : "\n";
        visitStudyFiles(path, [&](const StudyFile& file) {
            listing +=
                concat(file.name, ' ', file.bytes, ' ', describe(path + file.name, file), '\n');
            return listing.size() < longestListing;
        });
    }
    return io::checksumText(listing);
}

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
    add("stack", entry.stack);
    addClick("lv", entry.lv);
    addClick("rv", entry.rv);
    forEachSetting([&](const char* name, auto member) { add(name, entry.settings.*member); });
    return join(choices, ", ");
}

std::string fileStamp(const Entry& entry) {
    return listingChecksum(entry,
                           [](const std::string&, const StudyFile& file) { return file.version; });
}

std::string contentsChecksum(const Entry& entry) {
    return listingChecksum(entry, [](const std::string& path, const StudyFile&) -> std::string {
        try {
            return io::fileChecksum(path);
        } catch (const Error&) {
            return "unreadable";  // loading says so
        }
    });
}

}  // namespace myofield::cohort
