#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/formats/files/output.hpp"

namespace myofield::io {

/// A folder that appears with all of its files in one rename, or not at all, even after a kill.
/// What a killed program leaves is hidden, and the next NewFolder beside it removes that.
class NewFolder {
public:
    /// `path` must be nothing yet, or an empty folder.
    explicit NewFolder(const std::string& path);
    NewFolder(const NewFolder&) = delete;
    NewFolder& operator=(const NewFolder&) = delete;
    ~NewFolder();

    void add(const std::string& name, std::string_view bytes);
    void commit();

private:
    NewFolder() = default;

    OutputSet parents_;
    std::string shown_;
    std::string target_;
    std::string staging_;
    int lock_ = -1;  ///< on `staging_`, while it is in use
    std::optional<OutputSet> files_;
};

}  // namespace myofield::io
