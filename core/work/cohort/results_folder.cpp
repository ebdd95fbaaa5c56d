#include "core/work/cohort/results_folder.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <thread>

#include "core/base/error.hpp"
#include "core/formats/files/guard.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/files/output.hpp"

namespace myofield::cohort {
namespace {

namespace fs = std::filesystem;

constexpr const char* lockName = "records/myofield.lock";
constexpr std::uint64_t mostRecordBytes = 16 << 20;

int openOrCreate(const std::string& path, int flags) {
    const int file = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | flags, 0666);
    if (file < 0) io::cannotWrite(path);
    return file;
}

/// A `length` of 0 has no end.
struct flock lockOf(short type, off_t start, off_t length) {
    return {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
}

/// Each count of shards has a stretch of the lock file, and each shard a byte in it. A run takes
/// its own byte for writing, and the stretches of all other counts for reading.
bool lockShard(int file, Shard shard) {
    const off_t stretch = off_t{Shard::mostShards} * shard.count;
    for (struct flock lock :
         {lockOf(F_WRLCK, stretch + shard.index, 1), lockOf(F_RDLCK, 0, stretch),
          lockOf(F_RDLCK, stretch + Shard::mostShards, 0)}) {
        if (::fcntl(file, F_SETLK, &lock) != 0) return false;
    }
    return true;
}

std::string keptFolderName(const Entry& entry) {
    return concat("analyses/", entry.keptName.empty() ? entry.name : entry.keptName, '/');
}

void removeTemporaries(const fs::path& folder) {
    std::error_code ignored;
    for (const fs::directory_entry& file : fs::directory_iterator(folder, ignored)) {
        const std::string name = file.path().filename();
        if (name.starts_with(".myofield-") && name.find(".tmp") != std::string::npos) {
            fs::remove(file, ignored);
        }
    }
}

}  // namespace

bool holdsResults(const std::string& folder) {
    return ::access(concat(folder, '/', lockName).c_str(), F_OK) == 0;
}

ResultsFolder::ResultsFolder(const std::string& path) : path_(fs::path(path) / "") {}

ResultsFolder::~ResultsFolder() {
    if (lock_ >= 0) ::close(lock_);
}

std::string ResultsFolder::sheetName(const Entry& entry) {
    return concat("sheets/", entry.name, ".png");
}

std::string ResultsFolder::projectName(const Entry& entry) {
    return keptFolderName(entry) + pipeline::resultFiles[pipeline::Work];
}

std::string ResultsFolder::keptFolder(const Entry& entry) const {
    return path_ + keptFolderName(entry);
}

void ResultsFolder::refuseInputs(const Cohort& cohort) const {
    std::error_code absent;
    const fs::path root = fs::canonical(path_, absent);
    if (absent) return;
    for (const Entry& entry : cohort.entries) {
        for (const std::string& input : {entry.input, entry.labels}) {
            const fs::path within = fs::canonical(input, absent).lexically_relative(root);
            const std::string top = within.empty() ? "" : *within.begin();
            if (top != "." && top != "analyses" && top != "sheets" && top != "records") continue;
            fail("cannot write ", path_, ": ", input,
                 " is an input, which is never changed: move it, or choose another folder");
        }
    }
}

std::string ResultsFolder::recordPath(const Entry& entry, const char* extension) const {
    return concat(path_, "records/", entry.name, extension);
}

void ResultsFolder::create() {
    if (lock_ >= 0) return;  // closing a second descriptor would drop the locks
    std::error_code problem;
    fs::create_directories(pathOf("records"), problem);
    if (problem) io::cannotWrite(path_, problem.value());
    lock_ = openOrCreate(pathOf(lockName), 0);
}

bool ResultsFolder::claim(Shard shard) {
    create();
    // A run that has just been killed takes a moment to let go.
    for (int attempt = 0; attempt < 10; ++attempt) {
        if (lockShard(lock_, shard)) return true;
        if (errno != EAGAIN && errno != EACCES) return false;
        struct flock all = lockOf(F_UNLCK, 0, 0);
        ::fcntl(lock_, F_SETLK, &all);
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    fail("another batch is at work in ", path_, ": wait for it, or choose another folder");
}

void ResultsFolder::tidy() const {
    struct flock other = lockOf(F_WRLCK, 0, 0);
    if (::fcntl(lock_, F_GETLK, &other) != 0 || other.l_type != F_UNLCK) return;
    for (const char* folder : {"", "records", "sheets"}) removeTemporaries(pathOf(folder));
    std::error_code ignored;
    for (const auto& kept : fs::directory_iterator(pathOf("analyses"), ignored)) {
        removeTemporaries(kept);
    }
}

std::optional<Record> ResultsFolder::record(const Entry& entry) const {
    const std::string path = recordPath(entry, ".record");
    if (::access(path.c_str(), F_OK) != 0) return std::nullopt;
    const std::string text = io::readFile(path, mostRecordBytes);
    return withContext(path, [&] { return decodeRecord(text); });
}

std::optional<std::int64_t> ResultsFolder::unfinishedSince(const Entry& entry) const {
    std::error_code absent;
    const auto time = fs::last_write_time(recordPath(entry, ".begun"), absent);
    if (absent) return std::nullopt;
    return time.time_since_epoch().count();
}

void ResultsFolder::begin(const Entry& entry) const {
    ::close(openOrCreate(recordPath(entry, ".begun"), O_TRUNC));
}

std::vector<std::string> ResultsFolder::finish(const Entry& entry, StudyResult& result,
                                               const std::string& project) const {
    const std::string recordFile = recordPath(entry, ".record");
    io::OutputGuard guard({.writer = "analyze", .setAsideAnywhere = true, .updated = {recordFile}});
    // The record knows the files too, where the file system keeps no marks.
    const Record earlier = record(entry).value_or(Record());
    for (const auto& [name, checksum] : earlier.files) guard.expect(pathOf(name), checksum);
    guard.expect(pathOf(projectName(entry)), project);

    std::error_code problem;
    io::OutputSet output(guard);
    for (const pipeline::File& file : result.files) {
        // Not through the OutputSet, which would take the folder away from other shards again.
        fs::create_directories(fs::path(file.path).parent_path(), problem);
        if (problem) io::cannotWrite(file.path, problem.value());
        output.add(file.path, file.bytes);
        result.record.files[file.path.substr(path_.size())] = io::checksumText(file.bytes);
    }
    output.add(recordFile, encodeRecord(result.record));
    if (result.files.empty()) {
        // An earlier success must not pass for this study's result. Its project may be a reader's.
        output.remove(pathOf(sheetName(entry)));
        for (const auto file : {pipeline::Pdf, pipeline::Labels, pipeline::Numbers}) {
            output.remove(keptFolder(entry) + pipeline::resultFiles.at(file));
        }
    }
    output.commit();
    fs::remove(recordPath(entry, ".begun"), problem);
    return guard.warnings;
}

void ResultsFolder::rewrite(const Entry& entry, const Record& record) const {
    const std::string path = recordPath(entry, ".record");
    io::OutputGuard guard({.writer = "analyze", .updated = {path}});
    io::OutputSet output(guard);
    output.add(path, encodeRecord(record));
    output.commit();
}

std::shared_ptr<void> ResultsFolder::lockTables() const {
    const int file = openOrCreate(pathOf("records/tables.lock"), 0);
    struct flock all = lockOf(F_WRLCK, 0, 0);
    ::fcntl(file, F_SETLKW, &all);  // claim() has spoken of a file system without locks
    return {nullptr, [file](void*) { ::close(file); }};
}

}  // namespace myofield::cohort
