#include "core/methods/segment/segmentation.hpp"

#include <algorithm>

#include "core/base/contours.hpp"
#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/base/registry.hpp"

namespace myofield {
namespace {

void validateMark(const Mark& mark, const Extent& extent) {
    const bool sliceExists = mark.slice >= 0 && mark.slice < extent.slices;
    for (const ImagePoint point : mark.points) {
        const bool inside = point.x >= -0.5 && point.x < extent.columns - 0.5 && point.y >= -0.5 &&
                            point.y < extent.rows - 0.5;
        if (mark.kind == Mark::Kind::Seed && !(inside && sliceExists)) {
            fail("the seed ", point.x, ",", point.y, ",", mark.slice,
                 " is outside the image, which is ", toText(extent));
        }
        if (!std::isfinite(point.x + point.y + mark.radiusMm) || !sliceExists) {
            fail("a drawing on slice ", mark.slice, " is outside the image");
        }
    }
}

template <class T>
void validateFit(const Volume<T>& volume, const char* what, const Extent& extent) {
    if (!volume.empty() && volume.extent() != extent) {
        fail(what, " is ", toText(volume.extent()), " but the image is ", toText(extent));
    }
}

Mask unlessBlank(Mask mask) {
    return countInside(mask) == 0 ? Mask() : std::move(mask);
}

}  // namespace

const SegmentationMethod& segmentationMethod(std::string_view name) {
    if (const auto* method = Registry<SegmentationMethod>::find(name)) return *method;
    std::vector<std::string> names;
    for (const auto& method : Registry<SegmentationMethod>::all()) names.push_back(method.name);
    throw UsageError(concat("the method must be ", join(names, " or "), ", not '", name, "'"));
}

void validateParts(const SegmentationRequest& request) {
    const int phases = request.stack->pixels.phases();
    if (request.phase < 0 || request.phase >= phases) {
        fail("phase ", request.phase, " does not exist: the phases are 0 to ", phases - 1);
    }
    const Extent extent = request.stack->pixels.extent().onePhase();
    for (const Mark& mark : request.marks) validateMark(mark, extent);
    validateFit(request.start, "the initial mask", extent);
    validateFit(request.probability, "the prior map", extent);
    constexpr float rounding = 1e-3F;
    for (const float value : request.probability) {
        if (!(value >= -rounding && value <= 1 + rounding)) {
            fail("the prior map holds ", value, ", but a probability lies between 0 and 1");
        }
    }
}

void validate(const SegmentationRequest& request) {
    validateParts(request);
    if (seededSlices(request).empty()) {
        fail("there is nothing to start from: give a seed or an initial contour");
    }
}

std::string sliceName(int slice, const Extent& extent) {
    return concat("slice ", slice + 1, " of ", extent.slices);
}

SliceHints hintsFor(const SegmentationRequest& request, int slice) {
    const Volume<float>& pixels = request.stack->pixels;
    SliceHints hints;
    Mask strokes(pixels.columns(), pixels.rows());
    Mask start = request.start.empty() ? strokes : Mask(request.start.frame(slice));
    for (const Mark& mark : request.marks) {
        if (mark.slice != slice || mark.phase != request.phase) continue;
        if (mark.kind == Mark::Kind::Seed) {
            hints.seeds.insert(hints.seeds.end(), mark.points.begin(), mark.points.end());
        } else if (mark.kind == Mark::Kind::Outline) {
            fillPolygon(mark.points, 1, start);
        } else {
            paintStroke(mark.points, mark.radiusMm, request.stack->geometry.spacing,
                        static_cast<std::uint8_t>(mark.kind), strokes);
        }
    }
    if (request.proposed) {
        // A front cannot open a hole, so an outline around a wall must start without the cavity.
        const Mask proposal = threshold(request.probability.frame(slice));
        const Mask filled = withHolesFilled(proposal);
        for (std::size_t i = 0; i < start.size(); ++i) {
            if (filled[i] != proposal[i]) start[i] = 0;
        }
    }
    hints.start = unlessBlank(std::move(start));
    hints.grow = unlessBlank(maskOfLabel(strokes, static_cast<std::uint8_t>(Mark::Kind::Grow)));
    hints.keepOut =
        unlessBlank(maskOfLabel(strokes, static_cast<std::uint8_t>(Mark::Kind::KeepOut)));
    if (!request.probability.empty()) {
        hints.probability = Image<float>(request.probability.frame(slice));
    }
    return hints;
}

std::vector<int> seededSlices(const SegmentationRequest& request) {
    std::vector<int> slices;
    for (int slice = 0; slice < request.stack->pixels.slices(); ++slice) {
        bool seeded = !request.start.empty() && countInside(request.start.frame(slice)) > 0;
        bool drawn = false;
        for (const Mark& mark : request.marks) {
            if (mark.slice != slice || mark.phase != request.phase || mark.points.empty()) continue;
            (mark.kind == Mark::Kind::Seed ? seeded : drawn) = true;
        }
        // A drawing may cover no pixel, or be painted over.
        if (seeded || (drawn && hintsFor(request, slice).seeded())) slices.push_back(slice);
    }
    return slices;
}

}  // namespace myofield
