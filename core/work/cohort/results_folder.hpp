#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/work/cohort/cohort.hpp"
#include "core/work/cohort/record.hpp"
#include "core/work/cohort/shard.hpp"
#include "core/work/pipeline.hpp"

namespace myofield::cohort {

inline constexpr const char* wholeTableName = "table.csv";
inline constexpr const char* partialTableName = "table.partial.csv";
inline constexpr const char* previousTableName = "table.previous.csv";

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
    /// It ends in a slash.
    std::string keptFolder(const Entry& entry) const;

    /// Makes the folder if need be.
    void create();
    /// Keeps out every other run but the other shards of the same count, or throws. Returns false
    /// on a file system that has no locks.
    bool claim(Shard shard);
    /// Removes the temporary files of killed runs, unless some other run is at work.
    void tidy() const;

    /// Nothing if there is none, or it is damaged.
    std::optional<Record> record(const Entry& entry) const;
    /// When work on the study began, if it was never finished. Its files may then disagree.
    std::optional<std::int64_t> unfinishedSince(const Entry& entry) const;
    void begin(const Entry& entry) const;
    void finish(const Entry& entry, const StudyResult& result) const;

    /// Renames a table that no longer tells the truth.
    void retireTable() const;
    /// Returns its path.
    std::string writeTable(const std::string& text, bool whole) const;

private:
    std::string recordPath(const Entry& entry, const char* extension) const;

    std::string path_;
    int lock_ = -1;
};

}  // namespace myofield::cohort
