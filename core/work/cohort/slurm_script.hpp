#pragma once

#include <string>
#include <vector>

namespace myofield::cohort {

/// In quotes, if a shell needs them.
std::string shellWord(const std::string& word);

struct SlurmJob {
    /// Slurm's default MaxArraySize is 1001, which makes 1000 the highest index of a task.
    static constexpr int mostTasks = 1000;

    std::string folder;                ///< where `command` is run
    std::vector<std::string> command;  ///< the batch, without --shard or --merge
    std::string logs;                  ///< a folder that exists
    int tasks = 1;
    int cores = 0;  ///< for each task; 0 leaves it to Slurm
};

/// A shell script that submits the job array, and a merge that waits for it. Paths are absolute.
std::string slurmScript(const SlurmJob& job);

}  // namespace myofield::cohort
