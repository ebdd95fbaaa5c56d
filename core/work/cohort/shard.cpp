#include "core/work/cohort/shard.hpp"

#include <cmath>
#include <cstdlib>

#include "core/base/error.hpp"

namespace myofield::cohort {
namespace {

std::optional<int> naturalNumber(std::string_view text) {
    const std::optional<double> value = parseNumber(text);
    if (!value || *value != std::floor(*value) || *value < 0 || *value > 1e9) return std::nullopt;
    return static_cast<int>(*value);
}

int arrayVariable(const char* name) {
    const std::string variable = concat("SLURM_ARRAY_TASK_", name);
    const char* text = std::getenv(variable.c_str());
    const std::optional<int> value = naturalNumber(text != nullptr ? text : "");
    if (!value) {
        throw UsageError(concat("--shard slurm needs a job array, but ", variable, " is not set"));
    }
    return *value;
}

Shard slurmShard() {
    const int task = arrayVariable("ID");
    const int first = arrayVariable("MIN");
    const int span = arrayVariable("MAX") - first;
    const int count = arrayVariable("COUNT");
    if (count == 1) return {};
    const int step = count > 1 ? span / (count - 1) : 0;
    if (step < 1 || step * (count - 1) != span || (task - first) % step != 0 || task < first ||
        task > first + span || count > Shard::mostShards) {
        throw UsageError(
            "--shard slurm needs an evenly spaced array, such as 1-8 or 0-30:10; for a "
            "list of tasks use --shard $SLURM_ARRAY_TASK_ID/N");
    }
    return {(task - first) / step, count};
}

}  // namespace

Shard parseShard(const std::string& text) {
    if (text == "slurm") return slurmShard();
    const std::vector<std::string> parts = split(text, '/');
    const int number = naturalNumber(parts.front()).value_or(0);
    const int count = naturalNumber(parts.back()).value_or(0);
    if (parts.size() != 2 || number < 1 || number > count || count > Shard::mostShards) {
        throw UsageError(concat("--shard is slurm, or I/N with I from 1 to N, not '", text, "'"));
    }
    return {number - 1, count};
}

}  // namespace myofield::cohort
