#include "core/formats/dicom/container.hpp"

#include <dirent.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <set>
#include <system_error>

#include "core/base/error.hpp"
#include "core/formats/dicom/limits.hpp"
#include "core/formats/dicom/toolkit.hpp"

namespace myofield::dicom {
namespace {

std::string lastSystemError() {
    return std::generic_category().message(errno);
}

std::vector<std::string> namesIn(const std::string& folder) {
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
    if (!listing) fail("cannot list the folder: ", lastSystemError());
    std::vector<std::string> names;
    while (const dirent* item = readdir(listing.get())) {
        if (names.size() > maxFiles) break;  // enough to be refused
        const std::string name = item->d_name;
        // What a killed Myofield had half written must never pass for a study.
        if (name != "." && name != ".." && !name.starts_with(".myofield-")) names.push_back(name);
    }
    std::sort(names.begin(), names.end());
    return names;
}

class DiskFiles : public Container {
public:
    void addFolder(const std::string& path) {
        root_ = path.ends_with('/') ? path : path + '/';
        // A link to a folder above is a loop too, and would bring in other patients.
        struct stat status = {};
        for (std::string above = root_; stat(above.c_str(), &status) == 0; above += "../") {
            if (!visited_.emplace(status.st_dev, status.st_ino).second) break;
        }
        for (const std::string& name : namesIn(root_)) visit(name, 0);
        sortEntries();
    }

    void addFile(const std::string& path) {
        root_ = path.substr(0, path.rfind('/') + 1);
        visit(path.substr(root_.size()), 0);
    }

    std::string read(const Entry& entry, std::size_t bytes) const override {
        const std::unique_ptr<FILE, int (*)(FILE*)> file(
            std::fopen((root_ + entry.name).c_str(), "rbe"), std::fclose);
        if (!file) fail("cannot open it: ", lastSystemError());
        std::string contents(bytes, '\0');
        contents.resize(std::fread(contents.data(), 1, bytes, file.get()));
        if (std::ferror(file.get()) != 0) fail("cannot read it: ", lastSystemError());
        return contents;
    }

private:
    void visit(const std::string& name, int depth) {
        checkCount(++seen_);
        struct stat status = {};
        if (stat((root_ + name).c_str(), &status) != 0) {
            skipped_.push_back({name, "cannot open it: " + lastSystemError()});
        } else if (S_ISREG(status.st_mode)) {
            entries_.push_back({name, static_cast<std::uint64_t>(status.st_size)});
        } else if (!S_ISDIR(status.st_mode)) {
            skipped_.push_back({name, "not a regular file"});
        } else if (depth >= maxFolderDepth) {
            skipAsTooDeep(name);
        } else if (visited_.emplace(status.st_dev, status.st_ino).second) {
            descend(name, depth + 1);
        }
    }

    void descend(const std::string& folder, int depth) {
        std::vector<std::string> names;
        try {
            names = namesIn(root_ + folder);
        } catch (const Error& error) {
            skipped_.push_back({folder, error.what()});
        }
        for (const std::string& name : names) visit(concat(folder, '/', name), depth);
    }

    /// Each folder is entered once, however many links lead to it.
    std::set<std::pair<dev_t, ino_t>> visited_;
    std::uint64_t seen_ = 0;
};

}  // namespace

void Container::checkCount(std::uint64_t count) {
    if (count > maxFiles) fail("it holds more than ", maxFiles, " files and folders");
}

void Container::skipAsTooDeep(const std::string& name) {
    skipped_.push_back({name, concat("more than ", maxFolderDepth, " folders deep")});
}

void Container::sortEntries() {
    std::sort(entries_.begin(), entries_.end(),
              [](const Entry& a, const Entry& b) { return a.name < b.name; });
}

std::unique_ptr<Container> openFolder(const std::string& path) {
    auto files = std::make_unique<DiskFiles>();
    files->addFolder(path);
    return files;
}

std::unique_ptr<Container> openSingleFile(const std::string& path) {
    auto files = std::make_unique<DiskFiles>();
    files->addFile(path);
    return files;
}

bool looksLikeZip(std::string_view start) {
    return start.starts_with("PK\3\4") || start.starts_with("PK\5\6");
}

std::unique_ptr<Container> openContainer(const std::string& path) {
    struct stat status = {};
    if (stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode)) return openFolder(path);
    std::unique_ptr<Container> single = openSingleFile(path);
    if (single->entries().empty()) fail(single->skipped().front().reason);
    if (lowerCase(single->entries().front().name) == "dicomdir") {
        return openFolder(single->root().empty() ? "." : single->root());
    }
    const std::string start = single->read(single->entries().front(), signatureBytes);
    return looksLikeZip(start) && !looksLikeDicom(start) ? openZip(path) : std::move(single);
}

}  // namespace myofield::dicom
