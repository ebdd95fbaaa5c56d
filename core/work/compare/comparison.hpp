#pragma once

#include "core/work/work.hpp"

// Two readings side by side: two readers of the same images, or two visits.
namespace myofield::compare {

/// A and B. They are of the same images if they share one stack.
using Pair = std::array<work::Work, 2>;

/// Each path is a project or a file of labels. Labels are placed on `images` if that is given, else
/// on the other side's grid if they lie on it, and otherwise stand alone on a blank stack.
Pair openPair(const std::array<std::string, 2>& paths, const std::string& images = {},
              std::optional<int> stack = std::nullopt);
/// The same for one side, where the other is open on `stack`. Labels that are said to be
/// `drawnOnStack` are resampled if need be.
work::Work openBeside(const std::string& path, const std::shared_ptr<const Stack>& stack,
                      bool drawnOnStack);

/// How well one label agrees, by phase. A phase in which either side lacks it has no figures.
struct Agreement {
    Label label = Background;
    std::vector<std::optional<double>> dice;
    /// Between the contours, in the slices in which both have one. The myocardium's is its outer.
    std::vector<std::optional<double>> meanMm;
    std::vector<std::optional<double>> largestMm;
};

/// One measure of both sides. It is empty for a side that lacks the structure.
struct Change {
    const char* group = "";  ///< with `key`, its place in report.json
    const char* key = "";
    std::string title;  ///< with its unit
    std::optional<double> a;
    std::optional<double> b;

    std::optional<double> difference() const {
        return a && b ? std::optional(*b - *a) : std::nullopt;
    }
};

struct Side {
    LabelVolume labels;  ///< as they were measured
    int edPhase = 0;
    int esPhase = 0;
    bool usable = true;  ///< if not, a warning gives the cause
};

struct Comparison {
    std::array<Side, 2> sides;
    std::vector<Agreement> agreements;  ///< empty for different images
    std::vector<Change> changes;
    std::vector<std::string> warnings;
};

/// Compares the labels as they are measured, each side under its own settings.
Comparison comparePair(const Pair& pair, int threads = 1);
Json toJson(const Comparison& comparison);

/// Rows for people to read, of which the first holds the headings. Phases count from 1.
using Table = std::vector<std::array<std::string, 4>>;
Table changesTable(const Comparison& comparison);
/// At A's ED and ES. Empty for different images.
Table agreementTable(const Comparison& comparison);

}  // namespace myofield::compare
