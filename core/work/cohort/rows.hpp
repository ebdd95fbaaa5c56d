#pragma once

#include "core/work/cohort/options.hpp"
#include "core/work/cohort/results_folder.hpp"

namespace myofield::cohort {

/// A row of the table, and how far its study has come by what the results folder holds.
struct Row {
    enum class State { Analysed, Failed, Untouched, Unfinished, Outdated, OtherOptions };

    Entry entry;
    State state = State::Untouched;
    std::string why;      ///< it has no result yet; empty if it has one
    Record record;        ///< as found, if any
    std::string stamp;    ///< fileStamp() now
    std::string project;  ///< the checksum of its kept project now; empty if it has none

    bool hasResult() const { return state == State::Analysed || state == State::Failed; }
};

/// One row, or one for each exam once an analysis has found several in the input. With `restamp`,
/// a record whose files were only copied or touched is rewritten, to spare reading them again.
std::vector<Row> rowsOf(const Entry& entry, const Options& options, const ResultsFolder& folder,
                        bool restamp = false);

}  // namespace myofield::cohort
