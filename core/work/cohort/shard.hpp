#pragma once

#include <cstddef>
#include <string>

namespace myofield::cohort {

/// Every `count`th study of a cohort, so that shards are alike even if the cohort is sorted by
/// size.
struct Shard {
    static constexpr int mostShards = 1 << 20;

    int index = 0;
    int count = 1;

    bool holds(std::size_t study) const { return static_cast<int>(study % count) == index; }
};

/// "I/N" with I from 1 to N, or "slurm" for this task of a job array. Otherwise a UsageError.
Shard parseShard(const std::string& text);

}  // namespace myofield::cohort
