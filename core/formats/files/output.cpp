#include "core/formats/files/output.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <thread>

#include "core/base/error.hpp"
#include "core/formats/files/guard.hpp"
#include "core/formats/files/input.hpp"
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

std::string hiddenName(const fs::path& folder) {
    static std::atomic<long> count = 0;
    return folder / concat(".myofield-", ::getpid(), "-", count++, ".tmp");
}

/// Makes an empty hidden file of a new name in `folder`.
std::string createHidden(const fs::path& folder, const std::string& shown) {
    for (;;) {
        std::string name = hiddenName(folder);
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

/// labels.nii.gz becomes labels.earlier-1.nii.gz, which still opens in other programs.
std::string nameToSetAside(const fs::path& path) {
    const fs::path unpacked = path.extension() == ".gz" ? path.stem() : path.filename();
    const std::string stem = unpacked.stem();
    const std::string extensions = path.filename().string().substr(stem.size());
    for (int number = 1;; ++number) {
        std::string name = path.parent_path() / concat(stem, ".earlier-", number, extensions);
        if (struct stat status{}; ::lstat(name.c_str(), &status) != 0) return name;
    }
}

/// Makes the writers of one project take turns, so that no save falls between another's last look
/// at it and its replacement. A turn takes milliseconds, so a lock that lasts is someone else's.
void awaitTurn(const Descriptor& folder) {
    for (int attempt = 0; attempt < 500; ++attempt) {
        if (::flock(folder, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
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

OutputSet::OutputSet() : guard_(programGuard()) {}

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
    Entry entry{.path = path, .shown = path, .target = replaceableTarget(path)};
    if (guard_ != nullptr) guard_->judge(path);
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
    // The disk starts on this file now, so that commit() waits for all of them at once.
    ::sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE);
}

std::string OutputSet::stageFolder(const std::string& folder) {
    addFolder(folder);
    std::string name = fs::path(folder) / ".myofield-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) cannotWrite(folder);
    return stagingFolders_.emplace_back(name);
}

void OutputSet::remove(const std::string& path) {
    beginWriting(this);
    if (::access(path.c_str(), F_OK) == 0)
        entries_.push_back({.path = path, .shown = path, .target = path});
}

void OutputSet::adoptStagedFolders() {
    for (const std::string& staging : stagingFolders_) {
        for (const fs::directory_entry& file : fs::directory_iterator(staging)) {
            const std::string path = folderOf(staging) / file.path().filename();
            entries_.push_back({.path = path,
                                .shown = path,
                                .target = replaceableTarget(path),
                                .staged = file.path(),
                                .guarded = false});
        }
    }
}

void OutputSet::judge(Entry& entry) const {
    replaceableTarget(entry.shown);  // something else may have come to lie there
    if (guard_ == nullptr || !entry.guarded) return;
    entry.setAside = guard_->judge(entry.path) == OutputGuard::Verdict::SetAside &&
                     fileChecksum(entry.target) != fileChecksum(entry.staged);
}

void OutputSet::backUp(Entry& entry, bool leaveInPlace) {
    if (::access(entry.target.c_str(), F_OK) != 0) return;
    const std::string hidden =
        entry.staged.empty() ? hiddenName(folderOf(entry.target)) : entry.staged;
    const std::string backup = entry.setAside ? nameToSetAside(entry.target) : hidden + ".old";
    const bool linked = leaveInPlace && ::link(entry.target.c_str(), backup.c_str()) == 0;
    if (!linked && std::rename(entry.target.c_str(), backup.c_str()) != 0) cannotWrite(entry.shown);
    entry.backup = backup;
}

/// All old files but the first go before any new one comes, and one rename exchanges the first.
void OutputSet::swapFiles() {
    const auto isProject = [](const Entry& entry) { return hasExtension(entry.path, ".myofield"); };
    std::stable_partition(entries_.begin(), entries_.end(), isProject);
    Entry& first = entries_.front();
    const Descriptor folder(::open(folderOf(first.target).c_str(), O_RDONLY | O_CLOEXEC));
    if (isProject(first)) awaitTurn(folder);
    for (Entry& entry : entries_) judge(entry);

    for (std::size_t i = entries_.size() - 1; i > 0; --i) backUp(entries_[i], false);
    // A single rename needs no way back: nothing can fail after it.
    if (entries_.size() > 1 || first.setAside || first.staged.empty()) {
        backUp(first, !first.staged.empty());
    }
    for (Entry& entry : entries_) {
        if (entry.staged.empty()) continue;
        if (std::rename(entry.staged.c_str(), entry.target.c_str()) != 0) cannotWrite(entry.shown);
        entry.placed = true;
    }
}

void OutputSet::commit() {
    adoptStagedFolders();
    for (const Entry& entry : entries_) {
        if (!entry.staged.empty() && guard_ != nullptr && entry.guarded) guard_->mark(entry.staged);
    }
    for (const Entry& entry : entries_) {
        if (!entry.staged.empty() && !flushToDisk(entry.staged)) cannotWrite(entry.shown);
    }
    if (!entries_.empty()) swapFiles();
    fs::path flushed;
    for (const Entry& entry : entries_) {
        if (entry.setAside) {
            guard_->warnings.push_back(concat("the earlier ", entry.path,
                                              " may hold someone's work, and is kept as ",
                                              fs::path(entry.backup).filename().string()));
        } else if (!entry.backup.empty()) {
            ::unlink(entry.backup.c_str());
        }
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
