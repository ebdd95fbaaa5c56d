#pragma once

#include <cerrno>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Every output is written beside its place, flushed to disk and renamed, so a failure leaves what
// was there before. Symbolic links are followed; devices, pipes and read-only files are refused.
namespace myofield::io {

/// Throws the Error for that `errno`.
[[noreturn]] void cannotWrite(const std::string& path, int code = errno);

/// Throws the Error that writing there would give. Call it before a long computation.
void checkWritable(const std::string& path);
/// The same for a folder to be filled, which need not exist yet, and for `files` in it.
void checkFolderWritable(const std::string& folder, std::span<const char* const> files = {});

void writeFile(const std::string& path, std::string_view bytes);

/// Files that appear together or not at all. Without commit(), nothing is left behind.
class OutputSet {
public:
    OutputSet() = default;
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
    std::string stageFolder(const std::string& folder);
    void commit();

private:
    struct Entry {
        std::string shown;  ///< as the user gave it
        std::string target;
        std::string staged;
        std::string backup;
        bool placed = false;
    };

    void adoptStagedFolders();
    /// Undoes whatever is not committed.
    void cleanUp();

    std::vector<Entry> entries_;
    std::vector<std::string> madeFolders_;
    std::vector<std::string> stagingFolders_;
};

}  // namespace myofield::io
