#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/work/cohort/analyst.hpp"

namespace myofield::cohort {

struct Batch {
    Options options;
    Shard shard;
    bool replace = false;  ///< results of other options, rather than refusing to mix with them
    double secondsPerStudy = 3600;
    /// Called in a child process, as supervisor.hpp explains.
    std::function<Analyst(const ResultsFolder&, int studies)> hire;
    /// Hears each line of progress.
    std::function<void(const std::string&)> say;
};

struct Problem {
    std::string id;
    std::string reason;
};

struct Tally {
    int studies = 0;  ///< the shard's rows
    int resumed = 0;  ///< were analysed already
    std::vector<Problem> failed;
    std::vector<Problem> unusable;  ///< were analysed, but have no figures
    std::vector<Problem> missing;   ///< have no result
    std::vector<std::string> warnings;
    std::string table;    ///< its path; empty after one shard of several
    std::string backend;  ///< empty if there was nothing to do
    std::string cpuReason;
};

/// Analyses the studies of the shard that `output` lacks, and tries failed ones again. If the shard
/// is the whole cohort, it writes the table. A study's failure is a row; any other is an Error.
Tally runBatch(const Cohort& cohort, const Batch& batch, const std::string& output);

/// Writes the table from the records that `output` holds: under another name, if any are missing.
Tally mergeResults(const Cohort& cohort, const Options& options, const std::string& output);

/// Throws if a study was analysed with other options, as runBatch() would without `replace`.
void refuseMixing(const Cohort& cohort, const Options& options, const std::string& output);

}  // namespace myofield::cohort
