#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/base/stack.hpp"

namespace myofield::dicom {

/// The files of a folder or a zip, or a single file. They are only ever read into memory.
class Container {
public:
    struct Entry {
        std::string name;  ///< relative to root()
        std::uint64_t bytes = 0;
        std::uint64_t index = 0;  ///< within a zip
    };

    virtual ~Container() = default;

    const std::string& root() const { return root_; }
    /// Ordered by name.
    const std::vector<Entry>& entries() const { return entries_; }
    /// What was seen but cannot be read: broken links, devices, folders that lie too deep.
    const std::vector<SkippedFile>& skipped() const { return skipped_; }
    /// The entry's first `bytes` bytes. Any thread may call it.
    virtual std::string read(const Entry& entry, std::size_t bytes) const = 0;

protected:
    /// Throws if that is more than maxFiles.
    static void checkCount(std::uint64_t count);
    void skipAsTooDeep(const std::string& name);
    void sortEntries();

    std::string root_;
    std::vector<Entry> entries_;
    std::vector<SkippedFile> skipped_;
};

std::unique_ptr<Container> openFolder(const std::string& path);
std::unique_ptr<Container> openSingleFile(const std::string& path);
std::unique_ptr<Container> openZip(const std::string& path);
/// Whichever of them `path` is. A DICOMDIR stands for its folder.
std::unique_ptr<Container> openContainer(const std::string& path);

bool looksLikeZip(std::string_view start);

}  // namespace myofield::dicom
