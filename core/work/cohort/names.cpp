#include "core/work/cohort/names.hpp"

#include <map>
#include <set>

#include "core/base/printable.hpp"
#include "core/base/text.hpp"
#include "core/formats/files/guard.hpp"
#include "core/formats/files/input.hpp"

namespace myofield::cohort {
namespace {

constexpr std::size_t longestName = 80;

/// A file's name may be any bytes, but the table is UTF-8.
std::string legible(const std::string& name) {
    if (printable(name) == name) return name;
    std::string line;
    for (const unsigned char byte : name) {
        constexpr const char* digits = "0123456789ABCDEF";
        const bool plain = byte >= ' ' && byte <= '~' && byte != '%';
        line += plain ? concat(static_cast<char>(byte))
                      : concat('%', digits[byte / 16], digits[byte % 16]);
    }
    return line;
}

std::string withoutExtension(const std::string& name) {
    for (const std::string_view extension : {".nii.gz", ".nii", ".zip", ".dcm"}) {
        if (name.size() > extension.size() && io::hasExtension(name, extension)) {
            return name.substr(0, name.size() - extension.size());
        }
    }
    return name;
}

std::string candidateId(const Entry& entry, int attempt) {
    if (attempt == 0) return withoutExtension(entry.given.substr(entry.given.rfind('/') + 1));
    return attempt == 1 ? entry.given : concat(entry.given, " stack ", entry.stack.value_or(0));
}

std::string plainName(const std::string& id) {
    std::string name = id.substr(0, longestName);
    for (char& letter : name) {
        const bool inside = &letter != &name.front() && &letter != &name.back();
        const bool plain = (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') ||
                           (letter >= 'A' && letter <= 'Z') ||
                           (inside && (letter == '.' || letter == '-'));
        if (!plain) letter = '_';
    }
    return name;
}

}  // namespace

void deriveIds(std::vector<Entry>& entries) {
    std::vector<Entry*> unnamed;
    for (Entry& entry : entries) {
        if (entry.id.empty()) unnamed.push_back(&entry);
    }
    for (int attempt = 0; attempt < 3; ++attempt) {
        std::map<std::string, int> uses;
        for (const Entry& entry : entries) ++uses[entry.id];
        for (Entry* entry : unnamed) {
            if (entry->id.empty() || uses[entry->id] > 1) {
                entry->id = legible(candidateId(*entry, attempt));
            }
        }
    }
}

void nameFiles(std::vector<Entry>& entries) {
    // Results are copied to file systems that ignore case.
    std::map<std::string, int> uses;
    for (const Entry& entry : entries) ++uses[lowerCase(entry.id)];
    std::set<std::string> taken;
    for (Entry& entry : entries) {
        entry.name = plainName(entry.id);
        if (entry.name != entry.id || uses[lowerCase(entry.id)] > 1) {
            entry.name += '~' + io::checksumText(entry.id);
        }
        while (!taken.insert(lowerCase(entry.name)).second) entry.name += '~';
    }
}

}  // namespace myofield::cohort
