#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/work/cohort/cohort.hpp"
#include "core/work/cohort/record.hpp"
#include "core/work/cohort/shard.hpp"
#include "core/work/pipeline.hpp"

namespace myofield::cohort {

/// Whether a batch has used the folder for its results.
bool holdsResults(const std::string& folder);

/// A study's record, with its sheet and whatever else is kept of it.
struct StudyResult {
    Record record;
    std::vector<pipeline::File> files;
};

/// The output folder. Each study has files of its own, so shards share nothing but the lock.
class ResultsFolder {
public:
    explicit ResultsFolder(const std::string& path);
    ResultsFolder(const ResultsFolder&) = delete;
    ResultsFolder& operator=(const ResultsFolder&) = delete;
    ~ResultsFolder();

    std::string pathOf(const std::string& name) const { return path_ + name; }
    /// Within the folder.
    static std::string sheetName(const Entry& entry);
    static std::string projectName(const Entry& entry);
    /// It ends in a slash.
    std::string keptFolder(const Entry& entry) const;

    /// Throws if a study's images or labels lie where results go.
    void refuseInputs(const Cohort& cohort) const;

    /// Makes the folder if need be.
    void create();
    /// Keeps out every other run but the other shards of the same count, or throws. Returns false
    /// on a file system that has no locks.
    bool claim(Shard shard);
    /// Removes the temporary files of killed runs, unless some other run is at work.
    void tidy() const;

    /// Nothing if there is none, or it is damaged.
    std::optional<Record> record(const Entry& entry) const;
    /// When work on the study began, if it was never finished. Files may be missing.
    std::optional<std::int64_t> unfinishedSince(const Entry& entry) const;
    void begin(const Entry& entry) const;
    /// Replaces the study's files and record, and returns a warning for each edited file that it
    /// set aside. Throws io::SavedMeanwhile if the project's checksum is no longer `project`.
    std::vector<std::string> finish(const Entry& entry, StudyResult& result,
                                    const std::string& project) const;
    void rewrite(const Entry& entry, const Record& record) const;

    /// Waits until no other run is changing the tables, and keeps them out while the result lives.
    std::shared_ptr<void> lockTables() const;

private:
    std::string recordPath(const Entry& entry, const char* extension) const;

    std::string path_;
    int lock_ = -1;
};

}  // namespace myofield::cohort
