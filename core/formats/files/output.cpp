#include "core/formats/files/output.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "core/base/error.hpp"
#include "core/formats/files/interruption.hpp"

namespace myofield::io {
namespace {

namespace fs = std::filesystem;

class Descriptor {
public:
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() {
        if (number_ >= 0) ::close(number_);
    }
    operator int() const { return number_; }

private:
    int number_;
};

fs::path folderOf(const fs::path& path) {
    return path.has_parent_path() ? path.parent_path() : ".";
}

/// Where `path` leads, which must be nothing yet or a file that may be replaced.
std::string replaceableTarget(const std::string& path) {
    if (path.empty()) fail("cannot write: the output's name is empty");
    struct stat status {};
    if (::stat(path.c_str(), &status) == 0) {
        if (S_ISDIR(status.st_mode)) fail("cannot write ", path, ": it is a folder");
        if (!S_ISREG(status.st_mode)) fail("cannot write ", path, ": it is not a regular file");
        if (::access(path.c_str(), W_OK) != 0) cannotWrite(path);
    } else if (errno != ENOENT) {
        cannotWrite(path);
    }
    fs::path target = path;
    std::error_code ignored;
    while (fs::is_symlink(target, ignored)) target = folderOf(target) / fs::read_symlink(target);
    return target;
}

/// Makes an empty hidden file of a new name in `folder`.
std::string createHidden(const fs::path& folder, const std::string& shown) {
    static std::atomic<long> count = 0;
    for (;;) {
        std::string name = folder / concat(".myofield-", ::getpid(), "-", count++, ".tmp");
        const Descriptor file(::open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
        if (file >= 0) return name;
        if (errno == ENOENT && ::access(folder.c_str(), F_OK) == 0) cannotWrite(shown, EACCES);
        if (errno != EEXIST) cannotWrite(shown, errno);
    }
}

bool flushToDisk(const std::string& path) {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    return file >= 0 && (::fsync(file) == 0 || errno == EINVAL);
}

}  // namespace

void cannotWrite(const std::string& path, int code) {
    fail("cannot write ", path, ": ",
         code == ENOSPC   ? "the disk is full"
         : code == ENOENT ? "its folder does not exist"
                          : std::strerror(code));
}

void checkWritable(const std::string& path) {
    OutputSet().stage(path);
}

void checkFolderWritable(const std::string& folder, std::span<const char* const> files) {
    OutputSet trial;
    trial.addFolder(folder);
    ::unlink(createHidden(folder, folder).c_str());
    for (const char* file : files) checkWritable(fs::path(folder) / file);
}

void writeFile(const std::string& path, std::string_view bytes) {
    OutputSet output;
    output.add(path, bytes);
    output.commit();
}

OutputSet::~OutputSet() {
    cleanUp();
    endWriting(this);
}

void OutputSet::addFolder(const std::string& folder) {
    beginWriting(this);
    if (folder.empty()) fail("cannot write: the output's name is empty");
    fs::path part;
    for (const fs::path& name : fs::path(folder)) {
        part /= name;
        std::error_code ignored;
        if (fs::is_directory(part, ignored)) continue;
        if (::mkdir(part.c_str(), 0777) == 0) {
            madeFolders_.push_back(part);
        } else if (errno == EEXIST) {
            fail("cannot write ", folder, ": ", part.string(), " is not a folder");
        } else {
            cannotWrite(folder, errno == ENOENT ? EACCES : errno);
        }
    }
}

std::string OutputSet::stage(const std::string& path) {
    beginWriting(this);
    // A limit on file size should give an error, not end the program in mid-write.
    std::signal(SIGXFSZ, SIG_IGN);
    Entry entry{.shown = path, .target = replaceableTarget(path)};
    entry.staged = createHidden(folderOf(entry.target), path);
    entries_.push_back(entry);
    // The file that is replaced may be private.
    struct stat old {};
    if (::stat(entry.target.c_str(), &old) == 0) ::chmod(entry.staged.c_str(), old.st_mode & 0777);
    return entry.staged;
}

void OutputSet::add(const std::string& path, std::string_view bytes) {
    add(path, bytes, path);
}

void OutputSet::add(const std::string& path, std::string_view bytes, const std::string& shown) {
    const Descriptor file(::open(stage(path).c_str(), O_WRONLY | O_CLOEXEC));
    entries_.back().shown = shown;
    if (file < 0) cannotWrite(shown);
    while (!bytes.empty()) {
        const ssize_t written = ::write(file, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) cannotWrite(shown);
        if (written > 0) bytes.remove_prefix(written);
    }
}

std::string OutputSet::stageFolder(const std::string& folder) {
    addFolder(folder);
    std::string name = fs::path(folder) / ".myofield-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) cannotWrite(folder);
    return stagingFolders_.emplace_back(name);
}

void OutputSet::adoptStagedFolders() {
    for (const std::string& staging : stagingFolders_) {
        for (const fs::directory_entry& file : fs::directory_iterator(staging)) {
            const std::string path = folderOf(staging) / file.path().filename();
            entries_.push_back({path, replaceableTarget(path), file.path()});
        }
    }
}

void OutputSet::commit() {
    adoptStagedFolders();
    for (const Entry& entry : entries_) {
        if (!flushToDisk(entry.staged)) cannotWrite(entry.shown);
    }
    for (Entry& entry : entries_) {
        replaceableTarget(entry.shown);  // something else may have come to lie there
        // The last rename needs no way back: nothing can fail after it.
        if (&entry != &entries_.back() && ::access(entry.target.c_str(), F_OK) == 0) {
            const std::string backup = entry.staged + ".old";
            if (::link(entry.target.c_str(), backup.c_str()) != 0 &&
                std::rename(entry.target.c_str(), backup.c_str()) != 0) {
                cannotWrite(entry.shown);
            }
            entry.backup = backup;
        }
        if (std::rename(entry.staged.c_str(), entry.target.c_str()) != 0) cannotWrite(entry.shown);
        entry.placed = true;
    }
    fs::path flushed;
    for (const Entry& entry : entries_) {
        if (!entry.backup.empty()) ::unlink(entry.backup.c_str());
        if (folderOf(entry.target) == flushed) continue;
        flushed = folderOf(entry.target);
        flushToDisk(flushed);
    }
    entries_.clear();
    madeFolders_.clear();
    cleanUp();
}

void OutputSet::cleanUp() {
    for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
        ::unlink(entry->staged.c_str());
        if (entry->backup.empty()) {
            if (entry->placed) ::unlink(entry->target.c_str());
        } else if (std::rename(entry->backup.c_str(), entry->target.c_str()) == 0) {
            // Renaming one link of a file onto another leaves both.
            ::unlink(entry->backup.c_str());
        }
    }
    std::error_code ignored;
    for (const std::string& staging : stagingFolders_) fs::remove_all(staging, ignored);
    stagingFolders_.clear();
    for (auto folder = madeFolders_.rbegin(); folder != madeFolders_.rend(); ++folder) {
        ::rmdir(folder->c_str());
    }
}

}  // namespace myofield::io
