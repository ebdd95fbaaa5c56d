#pragma once

#include <cerrno>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Every output is written beside its place, flushed to disk and renamed, so a failure leaves what
// was there before. Symbolic links are followed; devices, pipes and read-only files are refused.
namespace myofield::io {

class OutputGuard;

/// Throws the Error for that `errno`.
[[noreturn]] void cannotWrite(const std::string& path, int code = errno);

/// Throws the Error that writing there would give. Call it before a long computation.
void checkWritable(const std::string& path);
/// The same for a folder to be filled, which need not exist yet, and for `files` in it.
void checkFolderWritable(const std::string& folder, std::span<const char* const> files = {});

void writeFile(const std::string& path, std::string_view bytes);

/// Files that appear together or not at all. Without commit(), nothing is left behind.
/// A kill in the midst of commit() can leave some missing, but never old ones beside new ones.
/// A project is never among the missing.
class OutputSet {
public:
    /// Under the program's guard, if it has one.
    OutputSet();
    explicit OutputSet(OutputGuard& guard) : guard_(&guard) {}
    OutputSet(const OutputSet&) = delete;
    OutputSet& operator=(const OutputSet&) = delete;
    ~OutputSet();

    /// Makes the folder and any missing parents. What it already holds stays.
    void addFolder(const std::string& folder);
    void add(const std::string& path, std::string_view bytes);
    /// An Error names `shown` instead.
    void add(const std::string& path, std::string_view bytes, const std::string& shown);
    /// For a library that writes by name: the empty file to fill in place of `path`.
    std::string stage(const std::string& path);
    /// For one that fills a folder: an empty folder whose files will join those in `folder`.
    /// The guard does not see them.
    std::string stageFolder(const std::string& folder);
    /// An earlier output that has no successor goes when the others are replaced.
    void remove(const std::string& path);
    void commit();

private:
    struct Entry {
        std::string path;   ///< as it was given
        std::string shown;  ///< in errors
        std::string target;
        std::string staged;  ///< empty if the target is only to go
        std::string backup;
        bool guarded = true;
        bool setAside = false;  ///< the backup is a person's file, and stays
        bool placed = false;
    };

    void adoptStagedFolders();
    void judge(Entry& entry) const;
    void swapFiles();
    static void backUp(Entry& entry, bool leaveInPlace);
    /// Undoes whatever is not committed.
    void cleanUp();

    OutputGuard* guard_;
    std::vector<Entry> entries_;
    std::vector<std::string> madeFolders_;
    std::vector<std::string> stagingFolders_;
};

}  // namespace myofield::io
