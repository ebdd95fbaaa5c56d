#include "core/formats/files/guard.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <set>

#include "core/formats/dicom/toolkit.hpp"
#include "core/formats/files/compression.hpp"
#include "core/formats/files/input.hpp"

namespace myofield::io {
namespace {

namespace fs = std::filesystem;

constexpr const char* markAttribute = "user.myofield.output";

struct OutputMark {
    std::string checksum;
    std::string writer;
};

OutputMark markOf(const std::string& path) {
    std::array<char, 64> value{};
    const ssize_t size = ::getxattr(path.c_str(), markAttribute, value.data(), value.size());
    if (size <= 0) return {};
    const std::vector<std::string> words =
        split({value.data(), static_cast<std::size_t>(size)}, ' ');
    return {words.front(), words.back()};
}

/// Under any name, so links count.
bool isSameFile(const fs::path& a, const fs::path& b) {
    std::error_code absent;
    return fs::equivalent(a, b, absent);
}

bool isAmong(const std::string& path, const std::vector<std::string>& others) {
    return std::ranges::any_of(others, [&](const auto& other) { return isSameFile(path, other); });
}

/// Whether reading the folder would reach the file. Like the DICOM reader, it follows links, but
/// not those to the folders above.
bool folderReaches(const fs::path& folder, const fs::path& file) {
    std::set<std::pair<dev_t, ino_t>> entered;
    const auto isNew = [&](const fs::path& path) {
        struct stat status {};
        return ::stat(path.c_str(), &status) == 0 &&
               entered.emplace(status.st_dev, status.st_ino).second;
    };
    for (fs::path above = folder; isNew(above);) above /= "..";
    for (std::vector<fs::path> waiting{folder}; !waiting.empty();) {
        std::error_code unreadable;
        const fs::directory_iterator children(waiting.back(), unreadable);
        waiting.pop_back();
        for (const fs::directory_entry& child : children) {
            if (isSameFile(child, file)) return true;
            if (child.is_directory(unreadable) && isNew(child)) waiting.push_back(child);
        }
    }
    return false;
}

/// Whether it is one of the DICOM files of an input. A DICOMDIR stands for its folder.
bool isImageOf(const std::vector<std::string>& inputs, const std::string& path) {
    if (!dicom::looksLikeDicom(readFile(path, dicom::signatureBytes))) return false;
    return std::ranges::any_of(inputs, [&](const fs::path& input) {
        const bool index = lowerCase(input.filename().string()) == "dicomdir";
        return folderReaches(index ? fs::absolute(input).parent_path() : input, path);
    });
}

}  // namespace

std::string checksumText(std::string_view bytes) {
    return fmt::format("{:08x}", checksum(bytes));
}

std::string fileChecksum(const std::string& path) {
    if (std::error_code absent; !fs::is_regular_file(path, absent)) return "";
    std::string chunk(std::min<std::uint64_t>(readableSize(path) + 1, 1 << 20), '\0');
    std::ifstream file(path, std::ios::binary);
    std::uint32_t sum = 0;
    while (file) {
        file.read(chunk.data(), std::ssize(chunk));
        sum = checksum({chunk.data(), static_cast<std::size_t>(file.gcount())}, sum);
    }
    if (!file.eof()) fail("cannot read ", path, " to its end");
    return fmt::format("{:08x}", sum);
}

OutputGuard::Verdict OutputGuard::judgeProject(const std::string& path) {
    const std::string now = fileChecksum(path);
    if (expected_.emplace(path, now).first->second != now) {
        throw SavedMeanwhile(concat("cannot write ", path, ": it was saved while this command ran,",
                                    " and is kept as saved: run the command again"));
    }
    return Verdict::Replace;
}

OutputGuard::Verdict OutputGuard::judge(const std::string& path) {
    if (isAmong(path, rules_.updated)) return Verdict::Replace;
    if (isAmong(path, rules_.inputs)) {
        fail("cannot write ", path, ": it is the input, which is never changed");
    }
    const bool named = isAmong(path, rules_.named);
    // A command that keeps a project in its output folder builds on the one that it finds there.
    if (!named && hasExtension(path, ".myofield")) return judgeProject(path);
    if (std::error_code absent; !fs::exists(path, absent) || fs::is_empty(path, absent)) {
        return Verdict::Replace;
    }
    if (constexpr std::string_view magic = "MYOFIELD"; readFile(path, magic.size()) == magic) {
        fail("cannot write ", path, ": it is a project, which is never replaced by another file");
    }

    const std::string now = fileChecksum(path);
    const OutputMark mark = markOf(path);
    const bool untouched = mark.checksum == now;
    const auto expected = expected_.find(path);
    if ((untouched && mark.writer == rules_.writer) ||
        (expected != expected_.end() && expected->second == now)) {
        return Verdict::Replace;
    }
    if (isImageOf(rules_.inputs, path)) {
        fail("cannot write ", path, ": it is one of the input's files, which are never changed");
    }
    if (named && untouched) return Verdict::Replace;
    if (named || rules_.setAsideAnywhere) return Verdict::SetAside;
    fail("cannot write ", path, ": ",
         mark.writer == rules_.writer ? "it has been edited since it was written"
                                      : "this command did not write the file that is there",
         ": move it away, or choose another folder");
}

bool OutputGuard::isOwnOutput(const std::string& path) const {
    const OutputMark mark = markOf(path);
    return mark.writer == rules_.writer && mark.checksum == fileChecksum(path) &&
           !isAmong(path, rules_.inputs);
}

void OutputGuard::mark(const std::string& path) const {
    const std::string value = concat(fileChecksum(path), ' ', rules_.writer);
    ::setxattr(path.c_str(), markAttribute, value.data(), value.size(), 0);
}

bool OutputGuard::isMarked(const std::string& path) {
    return !markOf(path).checksum.empty();
}

OutputGuard*& programGuard() {
    static OutputGuard* guard = nullptr;
    return guard;
}

}  // namespace myofield::io
