#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace myofield::cohort {

/// One of several exams in an input. Each gets a row.
struct Exam {
    int stack = 0;
    std::string title;  ///< as "visit 2" or "patient 1 visit 2"
    /// Whether the project that was kept while the input had a single row is this exam's.
    bool inheritsProject = false;
};

/// What became of one study, and what it was made from.
struct Record {
    /// Version 1 has no model, and cannot tell whether the images are still the same.
    static constexpr int currentVersion = 2;

    int version = currentVersion;
    std::string id;
    std::string options;                       ///< optionsText()
    std::string choices;                       ///< choicesText()
    std::string stamp;                         ///< fileStamp()
    std::string contents;                      ///< contentsChecksum(); empty after a failure
    std::string images;                        ///< the kept project's digest of the stack
    std::map<std::string, std::string> files;  ///< the checksum of each that was written with it
    std::map<std::string, std::string> cells;  ///< of the table, by column
    std::vector<Exam> exams;                   ///< if there are any, they have the rows

    std::string cell(const std::string& column) const;
    bool failed() const { return cell("status") != "ok"; }
};

/// Lines of text with a checksum.
std::string encodeRecord(const Record& record);
/// Nothing if it is damaged. That of a newer Myofield gives an Error.
std::optional<Record> decodeRecord(const std::string& text);

}  // namespace myofield::cohort
