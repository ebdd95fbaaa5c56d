#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/heart/analysis/analysis.hpp"
#include "core/heart/measures/measures.hpp"
#include "core/heart/strain/strain.hpp"

// From a labelled stack to what the window's report button and `analyze` both hand over.
namespace myofield::report {

inline constexpr const char* researchNotice =
    "For research only. Myofield is not a medical device: do not use it for diagnosis or "
    "treatment.";

struct Request {
    std::shared_ptr<const Stack> stack;
    LabelVolume labels;  ///< on the stack's grid, with papillary muscles as cavity
    study::Settings settings;
    std::vector<analysis::Doubt> doubts;
    int correctedFrames = 0;
    std::vector<std::string> warnings;  ///< beyond the stack's own
    bool withStrain = true;
    motion::Options motion;
};

struct Report {
    std::shared_ptr<const Stack> stack;
    LabelVolume labels;  ///< under the chosen papillary convention
    study::Measures measures;
    /// From ED. Absent, with a warning, if there is one phase or no wall to follow.
    std::optional<strain::Strain> strain;
    std::vector<analysis::Doubt> doubts;
    int correctedFrames = 0;
    std::vector<std::string> warnings;  ///< all: of the stack, the request, measures and strain
    double measureSeconds = 0;
    double strainSeconds = 0;
};

/// Measures the labels and tracks the wall. A cancelled run has no strain.
Report compile(Request request, const Backend& backend, RunControl& control);

/// The contents of report.json. It does not name the patient.
Json toJson(const Report& report);

/// A4 pages, for io::writeFile or an OutputSet.
std::string encodePdf(const Report& report);

}  // namespace myofield::report
