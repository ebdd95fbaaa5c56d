#pragma once

#include <limits>

#include "core/methods/levelset/step_rule.hpp"

namespace myofield::levelset {

/// What one step did, in voxels.
struct StepCount {
    std::int32_t updated = 0;
    std::int32_t changed = 0;
    std::int32_t gained = 0;  ///< those that the contour took in, less those that it gave up
};

/// Ends a run whose list still holds a few voxels that creep or flicker: it looks at the volume
/// each time that a free front could have crossed a dozen of the coarsest voxels.
class RestWatch {
public:
    /// Waits for a step that changes nothing.
    RestWatch() = default;
    explicit RestWatch(const StepRule& rule) {
        float coarsest = 1;
        for (const float h :
             {rule.inverseSpacing.x, rule.inverseSpacing.y, rule.inverseSpacing.z}) {
            if (h > 0) coarsest = std::min(coarsest, h);
        }
        period_ = static_cast<int>(std::min(12 / (rule.driveRate * coarsest), 1e9F));
    }

    MYOFIELD_HD bool restsAfter(const StepCount& count) {
        moved_ += labs(count.gained);
        gained_ += count.gained;
        if (labs(gained_) > swing_) swing_ = labs(gained_);
        if (count.changed == 0) return true;
        if (++steps_ < period_) return false;
        const bool rests = swing_ <= 2 + moved_ / 100000;
        steps_ = 0;
        gained_ = swing_ = 0;
        return rests;
    }

private:
    int period_ = std::numeric_limits<int>::max();
    int steps_ = 0;
    long moved_ = 0;   ///< since the start
    long gained_ = 0;  ///< since the last look
    long swing_ = 0;   ///< the most that `gained_` has been
};

}  // namespace myofield::levelset
