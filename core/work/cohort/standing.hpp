#pragma once

#include "core/work/cohort/options.hpp"
#include "core/work/cohort/results_folder.hpp"

namespace myofield::cohort {

/// How far a study has come, by what the results folder holds of it.
struct Standing {
    enum class Kind { Analysed, Failed, Untouched, Unfinished, Outdated, OtherOptions };

    Kind kind = Kind::Untouched;
    std::string why;     ///< it has no row yet; empty if it has one
    std::string inputs;  ///< its fingerprint now
    Record record;       ///< as found, if any

    bool hasRow() const { return kind == Kind::Analysed || kind == Kind::Failed; }
};

Standing standingOf(const Entry& entry, const Options& options, const ResultsFolder& folder);

}  // namespace myofield::cohort
