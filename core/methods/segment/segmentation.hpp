#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/base/parameters.hpp"
#include "core/base/stack.hpp"
#include "core/compute/run_control.hpp"
#include "core/compute/summary.hpp"
#include "core/methods/segment/byte_field.hpp"
#include "core/methods/segment/marks.hpp"

namespace myofield {

/// One object to find in one phase of a stack.
struct SegmentationRequest {
    std::shared_ptr<const Stack> stack;
    int phase = 0;
    std::vector<Mark> marks;    ///< those of other phases are passed over
    LabelVolume start;          ///< optional, [x, y, slice]
    Volume<float> probability;  ///< optional, [x, y, slice]
    std::string shapeLibrary;   ///< optional: a file of the user's shapes, for the shape prior
    /// `probability` is a network's proposal, which places the border without any search.
    bool proposed = false;
};

/// A solver's state, while it runs or at its end.
struct SegmentationFrame {
    ByteField field;
    std::vector<int> slices;  ///< those being solved, ascending; the field is 0 in the others
    long steps = 0;
    LabelVolume active;                ///< optional: the voxels that a sparse solver is working on
    std::vector<double> activeShares;  ///< optional: their share of the volume at each step so far
};

struct SegmentationResult {
    SegmentationFrame frame;
    Summary summary;
    Json details = Json::object();  ///< the method's own fields for `segment --json`
};

/// May be empty. It is called on the solver's thread.
using SegmentationPreview = std::function<void(SegmentationFrame)>;

/// What `segment` and the window know of a method. Each adds itself to
/// Registry<SegmentationMethod>.
struct SegmentationMethod {
    std::string name;  ///< as in --method
    std::string title;
    std::string help;  ///< one sentence: what it suits
    ParameterSet parameters;
    std::function<SegmentationResult(const SegmentationRequest&, const ParameterSet&,
                                     const Backend&, RunControl&, const SegmentationPreview&)>
        solve;
    bool sliceBySlice = false;  ///< no slice's result depends on another slice
};

/// Throws a UsageError that lists the methods if there is none of that name.
const SegmentationMethod& segmentationMethod(std::string_view name);

/// Throws an Error unless the phase exists, the seeds lie in the image, and the optional volumes
/// fit the stack.
void validateParts(const SegmentationRequest& request);
/// The same, and some slice must be seeded. Every method calls it first.
void validate(const SegmentationRequest& request);

/// "slice 3 of 10", for messages. It counts from 1, as the window does.
std::string sliceName(int slice, const Extent& extent);

SliceHints hintsFor(const SegmentationRequest& request, int slice);
/// The slices with a seed, an outline, a "grow" stroke or some of `start`.
std::vector<int> seededSlices(const SegmentationRequest& request);

}  // namespace myofield
