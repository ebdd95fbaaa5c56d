#pragma once

#include <map>
#include <optional>
#include <string>

namespace myofield::cohort {

/// What became of one study, and what it was made from.
struct Record {
    std::string id;
    std::string options;  ///< optionsText()
    std::string inputs;   ///< fingerprint()
    std::string project;  ///< the checksum of its project, if its files were kept
    std::map<std::string, std::string> cells;  ///< of the table, by column

    std::string cell(const std::string& column) const;
    bool failed() const { return cell("status") != "ok"; }
};

/// Lines of text, so that a build for a compute node needs no parser to resume or to merge.
std::string encodeRecord(const Record& record);
/// Nothing if it is damaged. That of a newer Myofield gives an Error.
std::optional<Record> decodeRecord(const std::string& text);

}  // namespace myofield::cohort
