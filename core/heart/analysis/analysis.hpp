#pragma once

#include <compare>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/parameters.hpp"
#include "core/base/stack.hpp"
#include "core/base/structures.hpp"
#include "core/compute/run_control.hpp"
#include "core/compute/summary.hpp"
#include "core/methods/segment/marks.hpp"

// Labels the LV cavity, the myocardium and the RV through a short-axis cine. Papillary muscles
// count as cavity.
namespace myofield::analysis {

/// A point in a cavity, in the first phase.
struct Click {
    ImagePoint point;
    int slice = 0;
    bool operator==(const Click&) const = default;
};

struct FrameIndex {
    int slice = 0;
    int phase = 0;
    auto operator<=>(const FrameIndex&) const = default;
};

/// One structure in one frame: what is corrected, carried and flagged.
struct StructureFrame {
    Structure structure = Structure::Lv;
    FrameIndex frame;
    auto operator<=>(const StructureFrame&) const = default;
};

/// The reader's word that some pixels of one frame do, or do not, belong to a label.
struct Stroke {
    Label label = LvCavity;
    Mark mark;  ///< a KeepOut mark excludes its pixels; any other kind includes them
    bool operator==(const Stroke&) const = default;
};

struct Request {
    std::shared_ptr<const Stack> stack;
    std::optional<Click> lv;  ///< found if absent
    std::optional<Click> rv;  ///< found if absent
    std::vector<Stroke> strokes;
    /// The present labels, on the stack's grid. analyze() reads only the corrected frames, and
    /// needs none without them.
    LabelVolume labels;
    /// What comes back as it is in `labels`, and guides its neighbours.
    std::vector<StructureFrame> corrected;
    std::string model = "auto";  ///< the shipped one; or "none", or a file's path
};

struct Options {
    bool neighbours = true;  ///< slices and phases constrain each other
    bool motion = true;      ///< registration carries contours through time
    bool shapePrior = true;  ///< a shape fit stands in where the wall is faint
};

const ParameterTable<Options>& parameters();

/// How sure the analysis is of a structure in a frame. There may be one for each.
struct Doubt {
    Structure structure = Structure::Lv;
    FrameIndex frame;
    float spreadMl = 0;                ///< how far the cavity's volume in that frame may be off
    std::vector<std::string> reasons;  ///< short phrases, fit to show; there may be none
    bool operator==(const Doubt&) const = default;
};

/// Result::madeBy without a model.
inline constexpr const char* untrainedName = "untrained solvers";

struct Result {
    LabelVolume labels;  ///< on the stack's grid; empty if the run was cancelled
    std::vector<Doubt> doubts;
    std::string madeBy;  ///< what made the labels, in words for a report
    int baseSlice = 0;   ///< the outermost slices that hold LV in any phase
    int apexSlice = 0;
    bool baseFirst = true;    ///< whether slices ascend from the base to the apex
    Click lv;                 ///< as given or found
    std::optional<Click> rv;  ///< absent if no RV was found
    Summary summary;
};

/// The labels so far. Frames that are not yet reached are blank.
struct Progress {
    LabelVolume labels;
    double share = 0;   ///< 0 to 1
    std::string stage;  ///< "Following the walls", say
};

/// May be empty. It is called on the thread that called analyze().
using Preview = std::function<void(Progress)>;

/// Throws an Error if a click or stroke lies outside the stack, or no heart is found.
Result analyze(const Request& request, const Options& options, const Backend& backend,
               RunControl& control, const Preview& preview = {});

/// `before`, with one structure solved again under the request's strokes on it in that frame. The
/// RV makes room for the LV, and nothing else changes. It takes milliseconds, and does not read the
/// request's labels.
Mask resolveFrame(const Request& request, StructureFrame at, MaskView before,
                  const Backend& backend);

/// The labels of each of `targets`, with the structure of `source` fitted to the target's image.
/// Each is reached from the nearest frame already done. What is corrected comes back unchanged; an
/// RV that is not makes room for the LV.
std::vector<Mask> carry(const Request& request, StructureFrame source,
                        std::span<const FrameIndex> targets, const Backend& backend);

/// The doubts about `request.labels` as they stand. What is corrected is never doubted.
std::vector<Doubt> findDoubts(const Request& request, int threads);

}  // namespace myofield::analysis
