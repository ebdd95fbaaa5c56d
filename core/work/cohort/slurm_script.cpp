#include "core/work/cohort/slurm_script.hpp"

#include "core/base/text.hpp"

namespace myofield::cohort {
std::string shellWord(const std::string& word) {
    constexpr const char* plain =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./=";
    if (!word.empty() && word.find_first_not_of(plain) == std::string::npos) return word;
    return concat('\'', join(split(word, '\''), "'\\''"), '\'');
}

std::string slurmScript(const SlurmJob& job) {
    std::string command;
    for (const std::string& word : job.command) command += shellWord(word) + ' ';
    return concat(R"(#!/bin/sh
# Submits a Myofield batch as a job array, and a merge that runs once the array has ended.
# Arguments go to sbatch, for both: --partition gpu --gpus 1 --mem 8G --time 60
# Run it again to resume.
set -eu

batch() {
    cd )",
                  shellWord(job.folder), "\n    exec ", command, R"("$@"
}
case "${1-}" in
task) batch --shard slurm ;;
merge) batch --merge ;;
esac

logs=)",
                  shellWord(job.logs), R"(
array=$(sbatch --parsable --chdir="$logs" --job-name=myofield --output=task-%A-%a.log \
    --array=1-)",
                  job.tasks, job.cores > 0 ? concat(" --cpus-per-task=", job.cores) : "",
                  R"( "$@" "$0" task)
array=${array%%;*}
# --array=0 makes it one job, whatever array the arguments ask for.
merge=$(sbatch --parsable --chdir="$logs" --job-name=myofield-merge --output=merge-%j.log \
    "$@" --array=0 --cpus-per-task=1 --dependency="afterany:$array" "$0" merge)
echo "Submitted the array as job $array and its merge as job ${merge%%;*}. Logs go to $logs"
)");
}

}  // namespace myofield::cohort
