#include "core/formats/files/new_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "core/base/error.hpp"

namespace myofield::io {
namespace {

constexpr std::string_view incomingPrefix = ".myofield-incoming-";

/// The descriptor that holds the lock, or -1.
int lockFolder(const std::string& folder, int how) {
    const int lock = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (lock < 0 || ::flock(lock, how) == 0) return lock;
    ::close(lock);
    return -1;
}

void removeAbandoned(const std::filesystem::path& parent) {
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(parent, ignored)) {
        if (!entry.path().filename().string().starts_with(incomingPrefix)) continue;
        const int lock = lockFolder(entry.path(), LOCK_EX | LOCK_NB);
        if (lock < 0) continue;
        std::filesystem::remove_all(entry.path(), ignored);
        ::close(lock);
    }
}

std::filesystem::path vacantTarget(const std::string& path) {
    namespace fs = std::filesystem;
    if (path.empty()) fail("cannot write: the output's name is empty");
    std::error_code problem;
    fs::path target = fs::weakly_canonical(fs::absolute(path, problem), problem);
    if (problem) fail("cannot write ", path, ": ", problem.message());
    if (!target.has_filename()) target = target.parent_path();
    if (!fs::exists(target, problem)) return target;
    if (!fs::is_directory(target, problem) || !fs::is_empty(target, problem) ||
        fs::equivalent(target, ".", problem)) {
        fail("cannot write ", path, ": it exists already; name a new folder");
    }
    return target;
}

}  // namespace

// Delegating makes the destructor run if the rest throws.
NewFolder::NewFolder(const std::string& path) : NewFolder() {
    const std::filesystem::path target = vacantTarget(path);
    shown_ = path;
    target_ = target;
    parents_.addFolder(target.parent_path());
    // Held so that no other program finds the new folder before it is locked.
    const int turn = lockFolder(target.parent_path(), LOCK_EX);
    removeAbandoned(target.parent_path());
    std::string name = target.parent_path() / concat(incomingPrefix, "XXXXXX");
    const int problem = ::mkdtemp(name.data()) != nullptr ? 0 : errno;
    if (problem == 0) lock_ = lockFolder(staging_ = name, LOCK_EX | LOCK_NB);
    if (turn >= 0) ::close(turn);
    if (problem != 0) cannotWrite(path, problem);
    // One level down, since mkdtemp makes a folder that only its owner can read.
    files_.emplace().addFolder(staging_ + "/files");
}

NewFolder::~NewFolder() {
    files_.reset();
    std::error_code ignored;
    if (!staging_.empty()) std::filesystem::remove_all(staging_, ignored);
    if (lock_ >= 0) ::close(lock_);
}

void NewFolder::add(const std::string& name, std::string_view bytes) {
    files_->add(concat(staging_, "/files/", name), bytes, shown_);
}

void NewFolder::commit() {
    files_->commit();
    if (std::rename((staging_ + "/files").c_str(), target_.c_str()) != 0) {
        cannotWrite(shown_, errno);
    }
    parents_.commit();
}

}  // namespace myofield::io
