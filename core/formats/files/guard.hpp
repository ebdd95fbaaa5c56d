#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.hpp"

namespace myofield::io {

/// The CRC-32 as eight hexadecimal digits.
std::string checksumText(std::string_view bytes);
/// That of a file of any size; empty if there is no such file.
std::string fileChecksum(const std::string& path);

/// A project was saved after the program had read it.
class SavedMeanwhile : public Error {
public:
    using Error::Error;
};

/// Decides what an OutputSet may replace, so that no input, project or file that a person made or
/// changed is lost. It knows its own outputs by a mark: an extended attribute that holds the writer
/// and a checksum. A copy may lose the mark, and the file then counts as a person's.
class OutputGuard {
public:
    struct Rules {
        std::string writer;               ///< commands that fill the same folder share one
        std::vector<std::string> inputs;  ///< files and folders
        /// Outputs whose names the user gave. A person's file there is set aside. In an output
        /// folder, where nobody asked for it to go, it stops the command.
        std::vector<std::string> named;
        bool setAsideAnywhere = false;
        /// Files whose new version holds all that matters of the old one.
        std::vector<std::string> updated;
    };
    enum class Verdict { Replace, SetAside };

    explicit OutputGuard(Rules rules) : rules_(std::move(rules)) {}

    void addInput(const std::string& path) { rules_.inputs.push_back(path); }
    /// The version of a file that the caller wrote or, for a project, read. A checksum that is
    /// empty stands for no file. Otherwise a project's version is the one first judged.
    void expect(const std::string& path, const std::string& checksum) {
        expected_[path] = checksum;
    }

    /// What is to become of the file at `path`. Throws if it has to stay.
    Verdict judge(const std::string& path);
    /// Whether this writer wrote it, nobody has changed it, and it is no input now.
    bool isOwnOutput(const std::string& path) const;
    /// Marks a new output. A file system that has no extended attributes leaves it unmarked.
    void mark(const std::string& path) const;
    static bool isMarked(const std::string& path);

    /// A sentence for each file that was set aside.
    std::vector<std::string> warnings;

private:
    Verdict judgeProject(const std::string& path);

    Rules rules_;
    std::map<std::string, std::string> expected_;
};

/// The guard of every OutputSet that is not given one. The command line sets it; otherwise it is
/// null, and whatever is asked for is replaced.
OutputGuard*& programGuard();

}  // namespace myofield::io
