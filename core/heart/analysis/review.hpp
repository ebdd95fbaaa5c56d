#pragma once

#include <set>

#include "core/heart/analysis/analysis.hpp"
#include "core/heart/measures/measures.hpp"

// How far the figures can be trusted. All of it is derived, so it follows every edit.
namespace myofield::analysis {

/// A structure in a frame that the reader should check.
struct Flag {
    Structure structure = Structure::Lv;
    FrameIndex frame;
    std::vector<std::string> reasons;
    double efPoints = 0;  ///< how far it could move that ventricle's ejection fraction
};

/// It holds the true value nine times in ten.
struct Interval {
    double low = 0;
    double high = 0;
};

struct Review {
    std::vector<Flag> flags;  ///< the most important first
    std::optional<Interval> lvEfInterval;
    std::optional<Interval> rvEfInterval;

    const std::optional<Interval>& efInterval(Structure structure) const {
        return structure == Structure::Lv ? lvEfInterval : rvEfInterval;
    }
};

/// What is left of the doubts once a person has drawn or accepted `reviewed`. Slices beyond the
/// base and the apex that the reader set have no flags.
Review review(std::span<const Doubt> doubts, const study::Measures& measures,
              const std::set<StructureFrame>& reviewed);

/// The causes, in words fit to show, for which the measures cannot be trusted. Empty if they can.
std::vector<std::string> whyUnusable(const Stack& stack, const LabelVolume& labels,
                                     const study::Measures& measures, int threads = 1);

}  // namespace myofield::analysis
