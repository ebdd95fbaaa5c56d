#pragma once

#include <map>
#include <set>

#include "core/heart/analysis/review.hpp"
#include "core/methods/motion/options.hpp"
#include "core/work/project/images.hpp"

namespace myofield::longaxis {
struct Function;
struct Tracks;
}  // namespace myofield::longaxis

// The work on an exam, as one value. The window, the commands and the library all analyse and
// measure it with the functions below, and change it with those of edits.hpp.
namespace myofield::work {

using analysis::FrameIndex;
using analysis::StructureFrame;

/// What last made a structure in a frame. No analysis replaces what another made.
enum class Maker { Analysis, Carry, Import, Person };

/// The work on one stack.
struct Work {
    std::shared_ptr<const Stack> stack;  ///< null while its images have not been found
    project::ImageReference images;      ///< set in a stored project

    /// The whole heart: on the stack's grid, or empty. Papillary muscles are cavity here, and
    /// nothing is cut at the base or the apex: the settings apply when it is measured.
    LabelVolume labels;
    std::map<StructureFrame, Maker> makers;  ///< all that the analysis did not make
    std::string madeBy;                      ///< what analysed; empty if nothing has
    std::vector<analysis::Doubt> doubts;
    std::set<StructureFrame> accepted;  ///< flagged, and found right by a person
    std::vector<std::string> warnings;  ///< of the last analysis or import

    std::optional<analysis::Click> lv;
    std::optional<analysis::Click> rv;
    std::vector<analysis::Stroke> strokes;
    study::Settings settings;
    /// "auto", "none", a file's path, or project::hiddenPath() of that.
    std::string model = "auto";
    Json parameters = Json::object();  ///< {method: {parameter: value}}

    /// The visit's cines that cut across this stack. They come with the images, and are not stored.
    std::vector<std::shared_ptr<const Stack>> crossingCines;
    /// What was found in the long-axis views among them; null if nothing has been looked for.
    std::shared_ptr<const longaxis::Tracks> longAxis;

    std::vector<Mark> marks;  ///< of the Segment tab
    LabelVolume mask;         ///< what they segmented: on the stack's grid, or empty

    std::string reader;  ///< who signs the PDF report
    std::string comments;
    /// These two choose the reference ranges, in place of those in the images' headers.
    std::string sex;  ///< "F", "M", "O" or empty
    std::optional<double> ageYears;
    bool savedByPerson = false;

    bool operator==(const Work&) const = default;

    Maker makerOf(StructureFrame at) const;
    /// Whether an analysis leaves it as it is.
    bool keeps(StructureFrame at) const { return makers.contains(at) || accepted.contains(at); }
    /// The frames in which it made either structure.
    int framesMadeBy(Maker maker) const;
    /// The values kept under `method`, over `defaults`. One that is out of range is passed over.
    ParameterSet parametersOf(const std::string& method, ParameterSet defaults) const;
    analysis::Options analysisOptions() const;
    motion::Options motionOptions() const;
};

struct Exam {
    /// Once the images are attached: one for each stack of the study, in its order, and then any
    /// whose images it lacks.
    std::vector<Work> stacks;
    std::string input;           ///< the folder or file that was opened; it is never stored
    project::ImagePlace place;   ///< where a stored project last saw it
    Json view = Json::object();  ///< what the window showed; no figure depends on it
};

/// Pairs each stack of the study with its work, which may be new. Returns whether any was there.
bool attachImages(Exam& exam, const Study& study, const std::string& input);
/// That stack's work; without an index, the first that has labels, or else a mask.
Work& chosenStack(Exam& exam, std::optional<int> index = std::nullopt);

/// Throws a UsageError if the sex or the age is no human's.
void validatePatient(const Work& work);

/// Whether it holds anything that a project should keep.
bool holdsAnything(const Work& work);
/// Whether anything in it was drawn, imported, accepted or saved by a person.
bool holdsPersonsWork(const Work& work);
bool holdsPersonsWork(const Exam& exam);

/// What the solvers need of the work. Without labels, they get blank ones if `withLabels` is set.
analysis::Request requestOf(const Work& work, bool withLabels);
/// Labels the stack under the work's clicks, strokes and corrections, and changes nothing:
/// takeAnalysis() does, so that a reader can go on editing meanwhile.
analysis::Result analyse(const Work& work, const Backend& backend, RunControl& control,
                         const analysis::Preview& preview = {});

/// All that follows from the work without motion tracking.
struct Figures {
    study::Measures measures;
    analysis::Review review;
    std::vector<std::string> unusable;  ///< why the measures cannot be trusted; empty if they can
    std::shared_ptr<const longaxis::Function> longAxis;  ///< null without long-axis views
};

/// It takes milliseconds.
Figures measure(const Work& work, int threads = 1);
/// The labels of the slices that count, with papillary muscles still as cavity.
LabelVolume countedLabels(const Work& work, const study::Measures& measures, int threads = 1);
/// Those, under the papillary convention: the very voxels that were measured.
LabelVolume measuredLabels(const Work& work, const study::Measures& measures, int threads = 1);
/// What made the labels, as in "untrained solvers and imported".
std::string describeMakers(const Work& work);

}  // namespace myofield::work
