#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/compute/crew.hpp"
#include "core/heart/strain/wall_tracking.hpp"
#include "core/work/report/reference_ranges.hpp"
#include "core/work/work.hpp"

// All that is said of the work on a stack, wherever it is asked for.
namespace myofield::report {

inline constexpr const char* researchNotice =
    "For research only. Myofield is not a medical device: do not use it for diagnosis or "
    "treatment.";

struct Report : work::Figures {
    std::shared_ptr<const Stack> stack;
    LabelVolume labels;  ///< as they were measured
    /// From ED. Absent, with a warning, if there is one phase or no wall to follow.
    std::optional<strain::Strain> strain;
    Patient patient;
    std::string madeBy;
    std::string reader;  ///< these two are for the PDF alone, since they may name people
    std::string comments;
    int correctedFrames = 0;  ///< in which a person drew
    int carriedFrames = 0;
    int importedFrames = 0;
    bool reviewed = false;              ///< a person has worked on it, and left no flag
    std::vector<std::string> warnings;  ///< all: of the stack, the work, measures and strain
    double measureSeconds = 0;
    double strainSeconds = 0;
};

/// Measures the work and, `withStrain`, tracks the wall. A cancelled run has no strain.
Report compile(const work::Work& work, bool withStrain, const Backend& backend,
               RunControl& control);
Report compile(const work::Work& work, bool withStrain, const Backend& backend);

/// What the report asks of strain::trackAndMeasure(): the labels at ED of the slices that have a
/// ring of segments. Its wall is blank if there are none.
strain::Request strainRequest(const work::Work& work, const study::Measures& measures);

/// What stands in place of the figures, as in "not usable: ..."; empty if they can be trusted.
std::string unusableText(const work::Figures& figures);

/// As in "LV: EDV 150 ml, ESV 60 ml, EF 60.0% (90%: 56 to 64), mass 110 g".
std::string ventricleText(const work::Figures& figures, Structure structure);

/// The contents of report.json. It does not name the patient.
Json toJson(const Report& report);

/// A4 pages, for io::writeFile or an OutputSet.
std::string encodePdf(const Report& report);
std::string encodePdf(const Report& report, Crew& crew);
/// Loads the fonts, which the first PDF would otherwise wait for.
void loadFonts();

}  // namespace myofield::report
