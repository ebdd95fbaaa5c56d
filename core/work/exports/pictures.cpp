#include "core/base/error.hpp"
#include "core/base/labelled_region.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/work/exports/encoders.hpp"
#include "core/work/exports/movie.hpp"

namespace myofield::exports {
namespace {

constexpr int pictureSide = 768;
constexpr int tileSide = 320;
constexpr int movieSide = 640;

/// Those from the first to the last that is labelled in any phase.
std::vector<int> labelledSlices(const LabelVolume& labels) {
    int first = labels.slices();
    int last = -1;
    for (int phase = 0; phase < labels.phases(); ++phase) {
        for (int slice = 0; slice < labels.slices(); ++slice) {
            if (countInside(labels.frame(slice, phase).values()) == 0) continue;
            first = std::min(first, slice);
            last = std::max(last, slice);
        }
    }
    if (last < 0) fail("nothing is labelled in the slices that count");
    std::vector<int> slices(last - first + 1);
    for (int& slice : slices) slice = first++;
    return slices;
}

/// Draws any phase of the chosen slices, with the same region and greys for all.
class OverlayPainter {
public:
    /// With `close`, one slice is cropped to the labels and their surroundings, as several are.
    OverlayPainter(const Request& request, bool close)
        : request_(request), labels_(finalLabels(request)), slices_(labelledSlices(labels_)) {
        if (!request.allSlices) slices_ = {request.slice.value_or(slices_[slices_.size() / 2])};
        const Region tight = labelledRegion(labels_, 0);
        const int margin = std::max({tight.columns, tight.rows, 32}) / (request.allSlices ? 8 : 3);
        region_ = close || request.allSlices ? labelledRegion(labels_, margin)
                                             : Region{0, 0, labels_.columns(), labels_.rows()};
        std::vector<float> shown;
        for (const int slice : slices_) {
            const Image<float> part = crop(request.work.stack->pixels.frame(slice), region_);
            shown.insert(shown.end(), part.begin(), part.end());
        }
        range_ = request.range.value_or(io::automaticRange(shown));
    }

    Image<io::Rgb> paint(int phase, int side) const {
        std::vector<io::Overlay> overlays;
        std::vector<Image<float>> fields;
        overlays.reserve(slices_.size());
        fields.reserve(slices_.size());
        for (const int slice : slices_) {
            io::Overlay& overlay =
                overlays.emplace_back(io::Overlay::of(*request_.work.stack, slice, phase));
            overlay.range = range_;
            overlay.region = region_;
            if (request_.content == Content::Mask) {
                overlay.field = fields.emplace_back(toField(labels_.frame(slice, phase)));
            } else {
                overlay.labels = labels_.frame(slice, phase);
            }
        }
        return io::renderContactSheet(overlays, slices_.size() > 1 ? tileSide : side);
    }

private:
    const Request& request_;
    LabelVolume labels_;
    std::vector<int> slices_;
    Region region_;
    io::GreyRange range_;
};

Movie movieOf(const Request& request) {
    const int phases = request.work.stack->pixels.phases();
    if (phases < 2) fail("a movie needs a cine, but these images have one phase");
    // Without times, a beat takes a second.
    const double stepMs = io::phaseStepMs(*request.work.stack);
    const double asItBeat = std::clamp(stepMs > 0 ? 1000 / stepMs : phases, 1.0, 100.0);
    return {phases, request.framesPerSecond.value_or(asItBeat),
            [painter = OverlayPainter(request, true)](int phase) {
                return painter.paint(phase, movieSide);
            }};
}

}  // namespace

File makeOverlay(const Request& request, const std::string& path) {
    const int phase = request.phase ? *request.phase : chosenPhase(request);
    return {io::encodeOverlay(path, OverlayPainter(request, false).paint(phase, pictureSide))};
}

File makeGif(const Request& request, const std::string&) {
    return {encodeGif(movieOf(request))};
}

File makeMp4(const Request& request, const std::string&) {
    return {encodeMp4(movieOf(request))};
}

}  // namespace myofield::exports
